import { DEFAULTS, MAX_POINTS } from "../../generated/model";
import { between, distance, pathFields, rounded, roundedBox } from "../../model/geometry";
import { hitsInk } from "../../model/hits";
import type { Element, Fields, Point } from "../../model/records";
import type { Editor } from "../Editor";
import { add, change, creation, newElement, open, startText } from "../actions";
import { around, slackOf } from "../picking";
import { type Gesture, type Pointer, type Target, aimed, snapper } from "./gesture";
import { show } from "./previewing";
import { SMALLEST } from "./transform";

/** Preview a new element while the pointer moves. `clicked` gives its fields for a plain click, if that draws one. */
function drawing(editor: Editor, blank: Element, dragged: (pointer: Pointer) => Fields, clicked?: Fields): Gesture {
  return {
    scrolls: true,
    move: (pointer) => show(editor, [{ ...blank, ...dragged(pointer) }]),
    end(pointer, hasMoved) {
      const fields = hasMoved ? dragged(pointer) : clicked;
      if (fields) add(editor, [{ ...blank, ...fields }]);
    },
  };
}

export const shapeAround = ([x, y]: Point): Fields => ({
  x: rounded(x - DEFAULTS.shape.width / 2),
  y: rounded(y - DEFAULTS.shape.height / 2),
});

/** Shift makes the sides equal, and Alt draws from the centre. */
export function drawShape(editor: Editor, start: Pointer, shape: string): Gesture {
  const snap = snapper(editor);
  const [x, y] = snap.point(start.page, start);
  const dragged = (pointer: Pointer) => {
    const [dx, dy] = between([x, y], snap.point(pointer.page, pointer));
    const side = (delta: number) =>
      Math.max(SMALLEST, pointer.shift ? Math.max(Math.abs(dx), Math.abs(dy)) : Math.abs(delta));
    const [width, height] = [side(dx), side(dy)];
    if (pointer.alt) return { ...roundedBox({ x: x - width, y: y - height, width: 2 * width, height: 2 * height }) };
    return { ...roundedBox({ x: dx < 0 ? x - width : x, y: dy < 0 ? y - height : y, width, height }) };
  };
  return drawing(editor, newElement(editor, "shape", { shape }), dragged, shapeAround([x, y]));
}

export function drawLine(editor: Editor, start: Pointer): Gesture {
  const snap = snapper(editor);
  const first = snap.point(start.page, start);
  return drawing(editor, newElement(editor, "line", {}), (pointer) => ({
    ...pathFields([first, pointer.shift ? aimed(first, pointer) : snap.point(pointer.page, pointer)]),
  }));
}

/** The pen stays in hand, and selects nothing. */
export function drawFreehand(editor: Editor, start: Pointer): Gesture {
  const [blank, points] = [newElement(editor, "freehand", {}), [start.page]];
  const stroke = () => ({ ...blank, ...pathFields(points) });
  return {
    move({ page }) {
      if (points.length < MAX_POINTS && distance(page, points.at(-1)!) > 0) points.push(page);
      show(editor, [stroke()]);
    },
    end: () => editor.commit([creation(stroke())]),
  };
}

export function placeText(editor: Editor, { page }: Pointer, { id }: Target): Gesture {
  const element = editor.element(id ?? "");
  return { move() {}, end: () => (element?.kind === "text" ? open(editor, element) : startText(editor, page)) };
}

/** A stroke takes the lines and words that it crosses, and spares the surface that it is made on. A click takes anything. */
export function erase(editor: Editor, start: Pointer, { id }: Target): Gesture {
  const doomed = new Map<string, Element>();
  let last = start.page;
  return {
    move({ page }) {
      const [slack, [dx, dy]] = [slackOf(editor), between(last, page)];
      const steps = Math.ceil(distance(last, page) / slack) || 1;
      for (let step = 0; step <= steps; step++) {
        const point: Point = [last[0] + (dx * step) / steps, last[1] + (dy * step) / steps];
        for (const element of around(editor, point))
          if (!element.locked && !doomed.has(element.id) && hitsInk(element, point, slack))
            doomed.set(element.id, { ...element, opacity: element.opacity / 5 });
      }
      last = page;
      if (doomed.size !== editor.state.preview.size) show(editor, [...doomed.values()]);
    },
    end(_, hasMoved) {
      const clicked = !hasMoved && editor.element(id ?? "");
      change(editor, clicked ? [clicked] : [...doomed.values()], () => ({ removed: true }));
    },
  };
}
