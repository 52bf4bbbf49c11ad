import {
  ChevronDown,
  ChevronUp,
  Download,
  FilePlus,
  Files,
  Frame,
  History,
  Layers,
  MessageSquare,
  Share2,
  SlidersHorizontal,
} from "lucide-react";
import { THEMES } from "../../ui/ThemeItems";
import { type Theme, setTheme, useTheme } from "../../ui/theme";
import type { Editor } from "../Editor";
import { registerCommands } from "../commands/registry";
import { sidePanels } from "../features";
import { goToPage } from "../framing";
import { type Side, showDialog, toggleProperties, toggleSide, useLayout } from "./layout";
import { addBoard, addPage } from "./pages/structure";

/** The sidebar's tabs. Viewers see the present canvas only, so they have no activity. */
export const SIDES = [
  { side: "activity", label: "Activity", icon: History, writes: true },
  { side: "comments", label: "Comments", icon: MessageSquare, writes: false },
  { side: "layers", label: "Layers", icon: Layers, writes: false },
  { side: "pages", label: "Pages", icon: Files, writes: false },
] as const;

/** A panel that is opened by key takes the focus, so that the keys go on working in it. */
const focusSoon = (selector: string) => setTimeout(() => document.querySelector<HTMLElement>(selector)?.focus());

const openSide = (side: Side) => () => {
  toggleSide(side);
  focusSoon(side === "layers" ? ".sidebar [role=tree]" : ".sidebar [role=tab][aria-selected=true]");
};

export function registerSides(editor: Editor): void {
  for (const { side, label, icon } of sidePanels(editor)) {
    const checked = () => useLayout.getState().side === side;
    registerCommands({ id: `panel.${side}`, label, icon, group: "Panels", checked, run: () => toggleSide(side) });
  }
}

const pageAt = ({ state }: Editor, by: number) =>
  state.pages[state.pages.findIndex(({ id }) => id === state.page) + by];

const turnPage = (by: number) => ({
  group: "Pages",
  enabled: (editor: Editor) => Boolean(pageAt(editor, by)),
  run: (editor: Editor) => goToPage(editor, pageAt(editor, by)!.id),
});

registerCommands(
  {
    id: "export",
    label: "Export…",
    group: "Canvas",
    icon: Download,
    keys: ["Mod+Shift+E"],
    run: () => showDialog("export"),
  },
  { id: "share", label: "Share…", group: "Canvas", icon: Share2, writes: true, run: () => showDialog("share") },
  { id: "page.add", label: "Add page", group: "Pages", icon: FilePlus, writes: true, run: addPage },
  { id: "board.add", label: "Add board", group: "Pages", icon: Frame, writes: true, run: addBoard },
  { id: "page.next", label: "Next page", icon: ChevronDown, keys: ["PageDown"], ...turnPage(1) },
  { id: "page.previous", label: "Previous page", icon: ChevronUp, keys: ["PageUp"], ...turnPage(-1) },
  ...SIDES.map(({ side, ...rest }, index) => ({
    ...rest,
    id: `panel.${side}`,
    group: "Panels",
    keys: [`Alt+${index + 1}`],
    checked: () => useLayout.getState().side === side,
    run: openSide(side),
  })),
  {
    id: "panel.properties",
    label: "Properties",
    group: "Panels",
    icon: SlidersHorizontal,
    keys: ["Alt+5"],
    writes: true,
    checked: () => useLayout.getState().properties,
    run: () => (toggleProperties(), focusSoon(".properties :is(input, select, button:enabled)")),
  },
  ...Object.entries(THEMES).map(([theme, rest]) => ({
    ...rest,
    id: `theme.${theme}`,
    group: "Theme",
    checked: () => useTheme.getState().theme === theme,
    run: () => setTheme(theme as Theme),
  })),
);
