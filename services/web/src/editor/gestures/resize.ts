import { centreOf, rotated, rounded } from "../../model/geometry";
import type { Element, Fields, Point } from "../../model/records";
import type { Editor } from "../Editor";
import { type Gesture, type Pointer, reshaping } from "./gesture";

const SMALLEST = 8;

/** Drag the handle at `[u, v]` on the element's unit square. The side opposite stays where it is. */
export function resize(editor: Editor, start: Pointer, element: Element, [u, v]: Point): Gesture {
  const centre = centreOf(element);
  return reshaping(editor, [element], (_, pointer): Fields => {
    const travel: Point = [pointer.page[0] - start.page[0], pointer.page[1] - start.page[1]];
    const [dx, dy] = rotated(travel, [0, 0], -element.rotation);
    const side = (share: number, by: number, length: number) =>
      share === 0.5 ? length : Math.max(SMALLEST, share ? length + by : length - by);
    let [width, height] = [side(u, dx, element.width), side(v, dy, element.height)];
    if (u !== 0.5 && v !== 0.5 && element.width && element.height && pointer.shift !== (element.kind === "image")) {
      const scale = Math.max(width / element.width, height / element.height);
      [width, height] = [element.width * scale, element.height * scale];
    }
    const shift = (share: number, growth: number) => (share - 0.5) * growth;
    const upright: Point = [centre[0] + shift(u, width - element.width), centre[1] + shift(v, height - element.height)];
    const [cx, cy] = rotated(upright, centre, element.rotation);
    const box = {
      x: rounded(cx - width / 2),
      y: rounded(cy - height / 2),
      width: rounded(width),
      height: rounded(height),
    };
    return "autoSize" in element && element.autoSize ? { ...box, autoSize: false } : box;
  });
}
