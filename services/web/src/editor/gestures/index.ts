import type { Point } from "../../model/records";
import type { Editor } from "../Editor";
import { startText } from "../actions";
import { TOOLS } from "../tools";
import { drawArrow, moveEnd } from "./connect";
import { drawFreehand, drawLine, drawShape } from "./draw";
import type { Gesture, Pointer } from "./gesture";
import { resize } from "./resize";
import { drag, marquee, pan } from "./select";

/** What lies under the pointer: an element, or a handle of the selected one. */
export interface Target {
  id: string | undefined;
  handle: string | undefined;
}

export function startGesture(editor: Editor, pointer: Pointer, target: Target, pans: boolean): Gesture {
  const { tool } = editor.state;
  switch (pans ? "hand" : tool) {
    case "hand":
      return pan(editor, pointer);
    case "rectangle":
    case "ellipse":
    case "diamond":
      return drawShape(editor, pointer, tool);
    case "arrow":
      return drawArrow(editor, pointer);
    case "line":
      return drawLine(editor, pointer);
    case "freehand":
      return drawFreehand(editor, pointer);
    case "text":
      return { move() {}, end: () => startText(editor, pointer.page) };
    case "select":
      return selecting(editor, pointer, target);
    default:
      return TOOLS.find((each) => each.tool === tool)!.start!(editor, pointer, target);
  }
}

function selecting(editor: Editor, pointer: Pointer, { id, handle }: Target): Gesture {
  const [selected] = editor.selected();
  if (selected?.kind === "arrow" && (handle === "from" || handle === "to")) return moveEnd(editor, selected, handle);
  if (selected && handle) return resize(editor, pointer, selected, handle.split(",").map(Number) as Point);
  return id === undefined ? marquee(editor, pointer) : drag(editor, pointer, id);
}
