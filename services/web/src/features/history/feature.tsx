import { History, UserSearch } from "lucide-react";
import { Suspense, lazy, useCallback, useState } from "react";
import { registerCommands } from "../../editor/commands/registry";
import { useEditor, useEditorState } from "../../editor/context";
import type { Feature } from "../../editor/features";
import { CommandItem } from "../../editor/panels/CommandButton";
import { useHistory } from "../../editor/panels/useHistory";
import { IconButton } from "../../ui/IconButton";
import { Writes } from "./Writes";
import { listWrites } from "./api";
import { openHistory, useOpening } from "./opening";
import "./history.css";

const HistoryView = lazy(() => import("./HistoryView"));

function Panels() {
  const { opening } = useOpening();
  return <Suspense>{opening && <HistoryView opening={opening} />}</Suspense>;
}

const TopBarButtons = () =>
  useEditor().canEdit && (
    <span className="roomy">
      <IconButton icon={History} label="History" onClick={() => openHistory()} />
    </span>
  );

function SelectionProperties() {
  const selection = useEditorState((state) => state.selection);
  const [isOpen, setOpen] = useState(false);
  if (selection.length !== 1) return null;
  return (
    <details className="who" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Who did this</summary>
      {isOpen && <PresentWrites key={selection[0]} element={selection[0]!} />}
    </details>
  );
}

function PresentWrites({ element }: { element: string }) {
  const { canvasId } = useEditor();
  const { value, failed } = useHistory(useCallback(() => listWrites(canvasId, element), [canvasId, element]));
  if (!value) return failed && <p className="note">This is known once the element is saved.</p>;
  return <Writes writes={value} onPick={(revision) => openHistory({ revision, element })} />;
}

export default {
  start() {
    registerCommands(
      { id: "history", label: "History", group: "View", icon: History, writes: true, run: () => openHistory() },
      {
        id: "who-did-this",
        label: "Who did this?",
        group: "View",
        icon: UserSearch,
        writes: true,
        place: "menu",
        enabled: ({ state }) => state.selection.length === 1,
        run: ({ state }) => openHistory({ element: state.selection[0] }),
      },
    );
  },
  Panels,
  TopBarButtons,
  MenuItems: () => <CommandItem id="history" />,
  SelectionProperties,
} satisfies Feature;
