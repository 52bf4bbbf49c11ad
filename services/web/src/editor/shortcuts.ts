import { KINDS } from "../kinds";
import type { Point } from "../model/records";
import type { Editor } from "./Editor";
import { nudge, removeSelected, zoomToFit } from "./actions";
import { toPage, zoomed } from "./camera";
import { allCommands, isAvailable } from "./commands/registry";
import { TOOLS } from "./tools";

const DIRECTIONS: Record<string, Point> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export const isTyping = ({ target }: Event) => target instanceof Element && target.matches("input, textarea, select");

export function handleShortcut(editor: Editor, event: KeyboardEvent): void {
  const action = isTyping(event) ? undefined : actionFor(editor, event);
  if (!action) return;
  event.preventDefault();
  action();
}

function actionFor(editor: Editor, event: KeyboardEvent): (() => void) | undefined {
  const { key, shiftKey } = event;
  const pressed = [(event.ctrlKey || event.metaKey) && "Mod", event.altKey && "Alt", shiftKey && "Shift", key];
  const chord = pressed.filter(Boolean).join("+").toLowerCase();
  const command = allCommands().find(
    (each) => each.keys?.some((keys) => keys.toLowerCase() === chord) && isAvailable(editor, each),
  );
  if (command) return () => command.run(editor, toPage(editor.state.camera, [innerWidth / 2, innerHeight / 2]));
  const zoom = (factor: number) => () => editor.set({ camera: zoomed(editor.state.camera, factor) });
  if (event.ctrlKey || event.metaKey) {
    if (key === "a") return () => editor.set({ selection: editor.state.elements.map(({ id }) => id) });
    return { "=": zoom(1.25), "-": zoom(0.8), "0": zoom(1 / editor.state.camera.zoom) }[key];
  }
  if (key === "Escape") return () => editor.set({ tool: "select", selection: [] });
  if (key === "Delete" || key === "Backspace") return () => removeSelected(editor);
  if (event.code === "Digit1" && shiftKey) return () => zoomToFit(editor);
  const [direction, step] = [DIRECTIONS[key], shiftKey ? 10 : 1];
  if (direction) return () => nudge(editor, [direction[0] * step, direction[1] * step]);
  const [only, ...rest] = editor.selected();
  if (
    key === "Enter" &&
    only &&
    !rest.length &&
    KINDS[only.kind].hasLabel &&
    editor.canEdit &&
    event.target === document.body
  ) {
    return () => editor.set({ editing: only.id });
  }
  const choice = TOOLS.find((tool) => tool.key === key.toLowerCase() && (editor.canEdit || !tool.writes));
  return choice && !event.altKey ? () => editor.set({ tool: choice.tool }) : undefined;
}
