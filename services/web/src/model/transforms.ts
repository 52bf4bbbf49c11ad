import {
  type Placed,
  between,
  bounds,
  centreOf,
  clamp,
  exact,
  onPage,
  onUnitSquare,
  plus,
  rotated,
  rounded,
  roundedBox,
  union,
} from "./geometry";
import type { Element, Fields, Point } from "./records";

/* Each of these gives the fields to write. An arrow's route is derived, so only its waypoints are ever written. */

const carried = (waypoints: Point[], to: (point: Point) => Point): Fields =>
  waypoints.length ? { waypoints: waypoints.map((point) => exact(to(point))) } : {};

/** Whether it only goes where the elements at its ends go. */
export const isBound = (element: Element) => element.kind === "arrow" && !!(element.from || element.to);

/** The box that handles are put on: a single element's own, or an upright one around several. */
export function frameOf(elements: Element[]): Placed {
  if (elements.length !== 1) return { ...union(elements.map(bounds)), rotation: 0 };
  const { x, y, width, height, rotation } = elements[0]!;
  return { x, y, width, height, rotation };
}

export function moved(element: Element, by: Point): Fields {
  if (element.kind === "arrow") return carried(element.waypoints, (point) => plus(point, by));
  return { x: rounded(element.x + by[0]), y: rounded(element.y + by[1]) };
}

export function turned(element: Element, around: Point, degrees: number): Fields {
  if (element.kind === "arrow") return carried(element.waypoints, (point) => rotated(point, around, degrees));
  const centre = centreOf(element);
  const rotation = rounded((((element.rotation + degrees) % 360) + 360) % 360);
  return { ...moved(element, between(centre, rotated(centre, around, degrees))), rotation };
}

export const growthOf = (from: Placed, to: Placed): Point => [
  from.width ? to.width / from.width : 1,
  from.height ? to.height / from.height : 1,
];

/** As the frame `from` becomes `to`. With `withText`, letters grow too. */
export function stretched(element: Element, from: Placed, to: Placed, withText: boolean): Fields {
  const carry = (point: Point) => onPage(to, onUnitSquare(from, point));
  const [sx, sy] = growthOf(from, to);
  const letters = withText && "fontSize" in element ? { fontSize: clamp(rounded(element.fontSize * sx), 1, 2000) } : {};
  if (element.kind === "arrow") return { ...carried(element.waypoints, carry), ...letters };
  const turn = ((element.rotation - from.rotation) * Math.PI) / 180;
  const width = element.width * Math.hypot(sx * Math.cos(turn), sy * Math.sin(turn));
  const height = element.height * Math.hypot(sx * Math.sin(turn), sy * Math.cos(turn));
  const [cx, cy] = carry(centreOf(element));
  const box = roundedBox({ x: cx - width / 2, y: cy - height / 2, width, height });
  if (!("autoSize" in element && element.autoSize)) return { ...box, ...letters };
  return element.kind === "text" && (withText || sx === 1)
    ? { x: box.x, y: box.y, ...letters }
    : { ...box, ...letters, autoSize: false };
}

/** A frame with a new size, whose point `fixed` of the unit square stays where it is. */
export function resized(frame: Placed, width: number, height: number, fixed: Point): Placed {
  const grownInPlace = { ...frame, width, height };
  const [dx, dy] = between(onPage(grownInPlace, fixed), onPage(frame, fixed));
  return { ...grownInPlace, x: frame.x + dx, y: frame.y + dy };
}
