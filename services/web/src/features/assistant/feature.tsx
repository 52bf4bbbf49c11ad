import { Settings, Sparkles } from "lucide-react";
import { Suspense, lazy } from "react";
import { registerCommands } from "../../editor/commands/registry";
import { useEditor } from "../../editor/context";
import type { Feature } from "../../editor/features";
import { CommandItem } from "../../editor/panels/CommandButton";
import { spelled } from "../../editor/shortcuts";
import { IconButton } from "../../ui/IconButton";
import { KEYS, startDock, toggleDock } from "./dock";
import { showSettings, useAssistant, useDock } from "./store";

const Panel = lazy(() => import("./Panel"));
const SettingsDialog = lazy(() => import("./SettingsDialog"));

registerCommands(
  {
    id: "panel.assistant",
    label: "Assistant",
    group: "Panels",
    icon: Sparkles,
    keys: [KEYS],
    writes: true,
    checked: () => useDock.getState().isOpen,
    run: toggleDock,
  },
  {
    id: "assistant.settings",
    label: "Assistant settings…",
    group: "Canvas",
    icon: Settings,
    writes: true,
    run: () => showSettings(),
  },
);

function TopBarButtons() {
  const isOpen = useDock((dock) => dock.isOpen);
  if (!useEditor().canEdit) return null;
  return (
    <IconButton
      className="icon-button roomy"
      icon={Sparkles}
      label="Assistant"
      shortcut={spelled(KEYS)}
      aria-pressed={isOpen}
      onClick={toggleDock}
    />
  );
}

function Panels() {
  const [isOpen, showsSettings] = [useDock((dock) => dock.isOpen), useAssistant((state) => state.showsSettings)];
  if (!useEditor().canEdit) return null;
  return (
    <>
      <Suspense>{isOpen && <Panel />}</Suspense>
      <Suspense>{showsSettings && <SettingsDialog />}</Suspense>
    </>
  );
}

const MenuItems = () => <CommandItem id="panel.assistant" />;

export default { start: startDock, TopBarButtons, MenuItems, Panels } satisfies Feature;
