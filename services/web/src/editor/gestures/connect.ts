import { absolutePoints, holds, rounded } from "../../model/geometry";
import type { Arrow, Point } from "../../model/records";
import type { Editor } from "../Editor";
import { creation, newElement } from "../actions";
import { type Gesture, type Pointer, reshaping } from "./gesture";

const exact = ([x, y]: Point): Point => [rounded(x), rounded(y)];

/** The topmost element that an end dropped here would bind to. It is pointed out meanwhile. */
function targetAt(editor: Editor, point: Point, otherEnd: string | null, otherPoint?: Point): string | null {
  const target = editor.state.elements.findLast(
    (element) =>
      ["shape", "text", "image"].includes(element.kind) &&
      element.id !== otherEnd &&
      holds(element, point) &&
      // An arrow drawn within a container is not meant to point at it.
      !(otherPoint && holds(element, otherPoint)),
  );
  editor.set({ marked: target ? { ids: [target.id], tone: "target" } : null });
  return target?.id ?? null;
}

export function drawArrow(editor: Editor, start: Pointer): Gesture {
  const blank = newElement(editor, "arrow", {}) as Arrow;
  const reaching = ({ page }: Pointer): Arrow => {
    const from = targetAt(editor, start.page, null, page);
    const to = targetAt(editor, page, from, start.page);
    return { ...blank, from, to, waypoints: [...(from ? [] : [start.page]), ...(to ? [] : [page])].map(exact) };
  };
  return {
    move: (pointer) => editor.set({ preview: new Map([[blank.id, reaching(pointer)]]) }),
    end(_, hasMoved) {
      const arrow = hasMoved && editor.element(blank.id);
      editor.commit(arrow ? [creation(arrow)] : []);
      if (arrow) editor.set({ selection: [arrow.id], tool: "select" });
    },
  };
}

export function moveEnd(editor: Editor, arrow: Arrow, end: "from" | "to"): Gesture {
  const isStart = end === "from";
  const others = arrow[end] ? arrow.waypoints : isStart ? arrow.waypoints.slice(1) : arrow.waypoints.slice(0, -1);
  const farEnd = absolutePoints(arrow).at(isStart ? -1 : 0);
  return reshaping(editor, [arrow], (_, { page }) => {
    const target = targetAt(editor, page, isStart ? arrow.to : arrow.from, farEnd);
    const free = target ? [] : [exact(page)];
    return {
      [end]: target,
      [`${end}Anchor`]: [0.5, 0.5],
      waypoints: isStart ? [...free, ...others] : [...others, ...free],
    };
  });
}
