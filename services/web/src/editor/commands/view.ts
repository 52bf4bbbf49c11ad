import {
  BoxSelect,
  Command as CommandIcon,
  Focus,
  Grid3x3,
  Keyboard,
  type LucideIcon,
  Magnet,
  Maximize,
  Percent,
  Pin,
  Ruler,
  ZoomIn,
  ZoomOut,
} from "lucide-react";
import { bounds, union } from "../../model/geometry";
import type { Editor } from "../Editor";
import { stopEditing } from "../actions";
import { zoomed } from "../camera";
import { zoomTo, zoomToFit } from "../framing";
import { enteredGroups, membersOf } from "../picking";
import { usePreferences } from "../preferences";
import type { Command } from "./registry";
import { selectNext } from "./steering";

const zoom = (editor: Editor, factor: number) => editor.set({ camera: zoomed(editor.state.camera, factor) });
const hasElements = (editor: Editor) => editor.state.elements.length > 0;

/** Out of one thing at a time: the text or crop, the tool, the group that was entered, the selection. */
function stepBack(editor: Editor): void {
  const [{ editing, cropping, tool }, [group]] = [editor.state, enteredGroups(editor)];
  if (editing) stopEditing(editor);
  else if (cropping) editor.set({ cropping: null });
  else if (tool !== "select") editor.set({ tool: "select" });
  else editor.set({ selection: group ? membersOf(editor, group).map(({ id }) => id) : [] });
}

const toggle = (
  name: keyof ReturnType<typeof usePreferences.getState>,
  label: string,
  icon: LucideIcon,
  keys: string,
): Command => ({
  id: name,
  label,
  group: "View",
  icon,
  keys: [keys],
  place: "submenu",
  checked: () => usePreferences.getState()[name],
  run: () => usePreferences.setState((state) => ({ [name]: !state[name] })),
});

export const VIEW: Command[] = [
  {
    id: "selectAll",
    label: "Select all",
    group: "Select",
    icon: BoxSelect,
    keys: ["Mod+A"],
    place: "menu",
    run: (editor) =>
      editor.set({
        selection: editor.state.elements.filter(({ locked }) => !locked).map(({ id }) => id),
        tool: "select",
      }),
  },
  {
    id: "next",
    label: "Select the next element",
    group: "Select",
    keys: ["N"],
    enabled: hasElements,
    run: (editor) => selectNext(editor, 1),
  },
  {
    id: "previous",
    label: "Select the previous element",
    group: "Select",
    keys: ["Shift+N"],
    enabled: hasElements,
    run: (editor) => selectNext(editor, -1),
  },
  { id: "deselect", label: "Deselect", group: "Select", keys: ["Escape"], run: stepBack },
  {
    id: "zoom.in",
    label: "Zoom in",
    group: "View",
    icon: ZoomIn,
    keys: ["Mod+=", "Mod++", "=", "+"],
    run: (editor) => zoom(editor, 1.25),
  },
  {
    id: "zoom.out",
    label: "Zoom out",
    group: "View",
    icon: ZoomOut,
    keys: ["Mod+-", "-"],
    run: (editor) => zoom(editor, 0.8),
  },
  {
    id: "zoom.reset",
    label: "Reset zoom",
    group: "View",
    icon: Percent,
    keys: ["Shift+0", "Mod+0"],
    place: "submenu",
    run: (editor) => zoom(editor, 1 / editor.state.camera.zoom),
  },
  {
    id: "zoom.fit",
    label: "Zoom to fit",
    group: "View",
    icon: Maximize,
    keys: ["Shift+1"],
    place: "submenu",
    run: zoomToFit,
  },
  {
    id: "zoom.selection",
    label: "Zoom to selection",
    group: "View",
    icon: Focus,
    keys: ["Shift+2"],
    place: "submenu",
    enabled: (editor) => editor.selected().length > 0,
    run: (editor) => zoomTo(editor, union(editor.selected().map(bounds))),
  },
  toggle("grid", "Grid", Grid3x3, "Shift+G"),
  toggle("rulers", "Rulers", Ruler, "Shift+R"),
  toggle("snap", "Snap to elements", Magnet, "Shift+S"),
  { ...toggle("keepTool", "Keep the tool after drawing", Pin, "Q"), writes: true },
  {
    id: "palette",
    label: "Commands and search",
    group: "Help",
    icon: CommandIcon,
    keys: ["Mod+K", "Mod+/", "Mod+F"],
    run: (editor) => editor.set({ dialog: "palette" }),
  },
  {
    id: "shortcuts",
    label: "Keyboard shortcuts",
    group: "Help",
    icon: Keyboard,
    keys: ["?"],
    run: (editor) => editor.set({ dialog: "shortcuts" }),
  },
];
