import { Tabs } from "radix-ui";
import { useEditor } from "../context";
import { ActivityPanel } from "../together/ActivityPanel";
import { CommentsPanel, usePresentThreads } from "../together/CommentsPanel";
import { SIDES } from "./commands";
import { Layers } from "./layers/Layers";
import { type Side, showSide } from "./layout";
import { Pages } from "./pages/Pages";

const CONTENTS = { activity: ActivityPanel, comments: CommentsPanel, layers: Layers, pages: Pages };

export function Sidebar({ side }: { side: Side }) {
  const { canEdit } = useEditor();
  const tabs = SIDES.filter(({ writes }) => canEdit || !writes);
  const open = usePresentThreads().filter(({ resolved }) => !resolved).length;
  const Content = CONTENTS[side];
  return (
    <Tabs.Root asChild value={side} onValueChange={(next) => showSide(next as Side)}>
      <section className="panel sidebar" aria-label={tabs.find((tab) => tab.side === side)?.label} data-side={side}>
        <Tabs.List aria-label="Sidebar">
          {tabs.map((tab) => (
            <Tabs.Trigger key={tab.side} value={tab.side}>
              {tab.label} {tab.side === "comments" && open > 0 && <span className="badge">{open}</span>}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        <Tabs.Content className="scrolling" value={side} tabIndex={side === "layers" ? -1 : 0}>
          <Content />
        </Tabs.Content>
      </section>
    </Tabs.Root>
  );
}
