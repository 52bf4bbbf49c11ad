import {
  clamp,
  distance,
  distanceToPath,
  exact,
  grown,
  holds,
  onPage,
  onUnitSquare,
  pathFields,
} from "../../model/geometry";
import { type Bendable, PORTS, jointsOf } from "../../model/paths";
import type { Arrow, Element, Fields, Point } from "../../model/records";
import type { Editor } from "../Editor";
import { add, newElement } from "../actions";
import { around, slackOf } from "../picking";
import { type Gesture, type Pointer, aimed } from "./gesture";
import { reshaping, show } from "./previewing";

const CENTRE: Point = [0.5, 0.5];

export const isBindable = (element: Element) => !("points" in element);

/**
 * What an arrow's end binds to if it is dropped here, which is pointed out meanwhile. It aims at the centre, at the
 * middle of a side if it is close to one, or with Alt at this very point. With Ctrl it stays free.
 */
function bindingAt(editor: Editor, { page, alt, mod }: Pointer, otherEnd: Point): { id: string | null; anchor: Point } {
  const slack = slackOf(editor);
  const target = around(editor, page).findLast(
    (element) =>
      !mod &&
      isBindable(element) &&
      holds({ ...grown(element, slack), rotation: element.rotation }, page) &&
      // An arrow drawn within a container is not meant to point at it.
      !holds({ ...grown(element, slack), rotation: element.rotation }, otherEnd),
  );
  editor.set({ marked: target ? { ids: [target.id], tone: "target" } : null });
  if (!target) return { id: null, anchor: CENTRE };
  const reach = Math.min(2 * slack, Math.min(target.width, target.height) / 4);
  const port = PORTS.find((each) => distance(onPage(target, each), page) <= reach);
  const precise = exact(onUnitSquare(target, page).map((share) => clamp(share, 0, 1)) as Point);
  return { id: target.id, anchor: alt ? precise : (port ?? CENTRE) };
}

export function drawArrow(editor: Editor, start: Pointer): Gesture {
  const blank = newElement(editor, "arrow", {}) as Arrow;
  function move(pointer: Pointer) {
    const from = bindingAt(editor, { ...pointer, page: start.page }, pointer.page);
    const to = bindingAt(editor, pointer, start.page);
    const waypoints = [...(from.id ? [] : [start.page]), ...(to.id ? [] : [aimed(start.page, pointer)])].map(exact);
    show(editor, [{ ...blank, from: from.id, fromAnchor: from.anchor, to: to.id, toAnchor: to.anchor, waypoints }]);
  }
  return {
    scrolls: true,
    move,
    end(pointer, hasMoved) {
      if (!hasMoved) return;
      move(pointer);
      add(editor, [editor.element(blank.id)!]);
    },
  };
}

/** The fields that lead an arrow or a line through these joints. */
export function through(element: Bendable, joints: Point[]): Fields {
  if (element.kind === "line") return { ...pathFields(joints), rotation: 0 };
  return { waypoints: joints.slice(element.from ? 1 : 0, element.to ? -1 : undefined).map(exact) };
}

/** Drag an end (`from`, `to`), a bend (`bend 2`) or the middle of a segment, which makes a bend (`middle 1`). */
export function editPath(editor: Editor, element: Bendable, handle: string): Gesture {
  const [[role, number], joints] = [handle.split(" "), jointsOf(element)];
  const index = role === "from" ? 0 : role === "to" ? joints.length - 1 : Number(number);
  const others = role === "middle" ? joints : joints.toSpliced(index, 1);
  const neighbours = others.slice(Math.max(0, index - 1), index + 1);

  function fieldsAt(pointer: Pointer): Fields {
    const dragged = others.toSpliced(index, 0, aimed(neighbours[0]!, pointer));
    if (role !== "from" && role !== "to") {
      // A bend that is pulled straight is gone.
      return through(element, distanceToPath(pointer.page, neighbours) < slackOf(editor) ? others : dragged);
    }
    if (element.kind === "line") return through(element, dragged);
    const { id, anchor } = bindingAt(editor, pointer, neighbours[0]!);
    const binding = { [role]: id, [`${role}Anchor`]: anchor };
    return { ...binding, ...through({ ...element, ...binding }, dragged) };
  }
  return reshaping(editor, [element], (pointer) => ({ fields: () => fieldsAt(pointer) }));
}
