import { DEFAULTS, MAX_POINTS } from "../../generated/model";
import { pathFields, rounded } from "../../model/geometry";
import type { Element, Fields, Point } from "../../model/records";
import type { Editor } from "../Editor";
import { creation, newElement } from "../actions";
import type { Gesture, Pointer } from "./gesture";

/** Preview a new element while the pointer moves. `clicked` gives its fields for a plain click, if that draws one. */
function drawing(editor: Editor, blank: Element, dragged: (pointer: Pointer) => Fields, clicked?: Fields): Gesture {
  return {
    move: (pointer) => editor.set({ preview: new Map([[blank.id, { ...blank, ...dragged(pointer) }]]) }),
    end(pointer, hasMoved) {
      const fields = hasMoved ? dragged(pointer) : clicked;
      editor.commit(fields ? [creation({ ...blank, ...fields })] : []);
      if (fields && blank.kind !== "freehand") editor.set({ selection: [blank.id], tool: "select" });
    },
  };
}

export function drawShape(editor: Editor, { page: [x, y] }: Pointer, shape: string): Gesture {
  const dragged = ({ page, shift }: Pointer) => {
    const [dx, dy] = [page[0] - x, page[1] - y];
    const side = (delta: number) => Math.max(4, shift ? Math.max(Math.abs(dx), Math.abs(dy)) : Math.abs(delta));
    const [width, height] = [side(dx), side(dy)];
    return {
      x: rounded(dx < 0 ? x - width : x),
      y: rounded(dy < 0 ? y - height : y),
      width: rounded(width),
      height: rounded(height),
    };
  };
  const clicked = { x: rounded(x - DEFAULTS.shape.width / 2), y: rounded(y - DEFAULTS.shape.height / 2) };
  return drawing(editor, newElement(editor, "shape", { shape }), dragged, clicked);
}

export function drawLine(editor: Editor, start: Pointer): Gesture {
  return drawing(editor, newElement(editor, "line", {}), ({ page }) => ({ ...pathFields([start.page, page]) }));
}

export function drawFreehand(editor: Editor, start: Pointer): Gesture {
  const points: Point[] = [start.page];
  const dragged = ({ page }: Pointer) => {
    if (points.length < MAX_POINTS) points.push(page);
    return { ...pathFields(points) };
  };
  return drawing(editor, newElement(editor, "freehand", {}), dragged, { ...pathFields([start.page]) });
}
