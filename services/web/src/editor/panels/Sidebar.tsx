import { Ellipsis } from "lucide-react";
import { Tabs } from "radix-ui";
import type { ComponentType } from "react";
import { IconButton } from "../../ui/IconButton";
import { Menu, MenuItem } from "../../ui/Menu";
import { useEditor } from "../context";
import { sidePanels } from "../features";
import { ActivityPanel } from "../together/ActivityPanel";
import { CommentsPanel, usePresentThreads } from "../together/CommentsPanel";
import { SIDES } from "./commands";
import { Layers } from "./layers/Layers";
import { type Side, showSide } from "./layout";
import { Pages } from "./pages/Pages";

const CONTENTS: Record<Side, ComponentType> = {
  activity: ActivityPanel,
  comments: CommentsPanel,
  layers: Layers,
  pages: Pages,
};

export function Sidebar({ side }: { side: Side }) {
  const editor = useEditor();
  const [tabs, more] = [SIDES.filter(({ writes }) => editor.canEdit || !writes), sidePanels(editor)];
  const open = usePresentThreads().filter(({ resolved }) => !resolved).length;
  const [Tab, panel] = [CONTENTS[side], more.find((other) => other.side === side)];
  const label = (panel ?? tabs.find((tab) => tab.side === side))?.label;
  return (
    <Tabs.Root asChild value={side} onValueChange={showSide}>
      <section className="panel sidebar" aria-label={label} data-side={side}>
        <header>
          <Tabs.List aria-label="Sidebar">
            {tabs.map((tab) => (
              <Tabs.Trigger key={tab.side} value={tab.side}>
                {tab.label} {tab.side === "comments" && open > 0 && <span className="badge">{open}</span>}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          {more.length > 0 && (
            <Menu align="end" button={<IconButton small icon={Ellipsis} label="More panels" />}>
              {more.map((other) => (
                <MenuItem
                  key={other.side}
                  icon={other.icon}
                  label={other.label}
                  onSelect={() => showSide(other.side)}
                />
              ))}
            </Menu>
          )}
        </header>
        {Tab && (
          <Tabs.Content className="scrolling" value={side} tabIndex={side === "layers" ? -1 : 0}>
            <Tab />
          </Tabs.Content>
        )}
        {panel && (
          <>
            <h2>{label}</h2>
            <div className="scrolling">
              <panel.Content />
            </div>
          </>
        )}
      </section>
    </Tabs.Root>
  );
}
