import { angleOf, between, centreOf, onPage, plus, rotated } from "../../model/geometry";
import type { Element, Point } from "../../model/records";
import { frameOf, growthOf, resized, stretched, turned } from "../../model/transforms";
import type { Editor } from "../Editor";
import { usePreferences } from "../preferences";
import { type Gesture, type Pointer, snapper } from "./gesture";
import { reshaping } from "./previewing";

export const SMALLEST = 4;
const PROPORTIONED = ["image", "math", "diagram", "text", "icon", "qr", "phone"];

export const keepsProportions = ({ kind }: Element) => PROPORTIONED.includes(kind);

/**
 * Drag a handle, given as a point of the frame's unit square. The side opposite stays where it is or, with Alt, the centre.
 * Shift keeps the proportions, or frees those that are kept anyway.
 */
export function resize(editor: Editor, start: Pointer, elements: Element[], handle: Point): Gesture {
  // A table is as high as its rows.
  const [u, v] = elements.length === 1 && elements[0]!.kind === "table" ? [handle[0], 0.5] : handle;
  const [frame, snap] = [frameOf(elements), snapper(editor, elements)];
  const [grip, isCorner] = [onPage(frame, [u, v]), u !== 0.5 && v !== 0.5];
  const isText = elements.every(({ kind }) => kind === "text");
  // Stretching something that is turned would shear it.
  const wouldShear = elements.some(({ rotation }) => (rotation - frame.rotation) % 90);
  const keeps = elements.every(keepsProportions) && (isCorner || !isText);
  const { keepAspect } = usePreferences.getState();

  return reshaping(editor, elements, (pointer) => {
    const isUniform = wouldShear || (isText && isCorner) || pointer.shift !== (keeps || keepAspect);
    const axes = ([0, 1] as const).filter(
      (axis) => [u, v][axis] !== 0.5 && !frame.rotation && !(isUniform && isCorner),
    );
    const reached = snap.point(plus(grip, between(start.page, pointer.page)), pointer, axes);
    const [dx, dy] = rotated(between(grip, reached), [0, 0], -frame.rotation);
    const side = (share: number, by: number, length: number) =>
      share === 0.5 || !length ? length : Math.max(SMALLEST, length + (share ? by : -by) * (pointer.alt ? 2 : 1));
    let [width, height] = [side(u, dx, frame.width), side(v, dy, frame.height)];
    if (isUniform && frame.width && frame.height) {
      const scale = Math.max(u === 0.5 ? 0 : width / frame.width, v === 0.5 ? 0 : height / frame.height);
      [width, height] = [frame.width * scale, frame.height * scale];
    }
    const to = resized(frame, width, height, pointer.alt ? [0.5, 0.5] : [1 - u, 1 - v]);
    return {
      fields: (element) => stretched(element, frame, to, isUniform && (isText || elements.length > 1)),
      matrix: new DOMMatrix()
        .translate(to.x, to.y)
        .scale(...growthOf(frame, to))
        .translate(-frame.x, -frame.y),
    };
  });
}

/** Shift keeps to steps of 15 degrees. Without it, a right angle still pulls a little. */
export function rotate(editor: Editor, start: Pointer, elements: Element[]): Gesture {
  const frame = frameOf(elements);
  const centre = centreOf(frame);
  return reshaping(editor, elements, ({ page, shift, mod }) => {
    const free = frame.rotation + angleOf(centre, page) - angleOf(centre, start.page);
    const nearest = (step: number) => Math.round(free / step) * step;
    const turn = nearest(shift ? 15 : !mod && Math.abs(free - nearest(90)) < 3 ? 90 : 1) - frame.rotation;
    return {
      fields: (element) => turned(element, centre, turn),
      matrix: new DOMMatrix()
        .translate(...centre)
        .rotate(turn)
        .translate(-centre[0], -centre[1]),
    };
  });
}
