import { OUTLINES } from "../generated/model";
import { cornersOf } from "./outlines";
import type { Element, Point } from "./records";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export type Placed = Box & { rotation: number };
type Path = Box & { points: Point[] };

export const rounded = (value: number) => Math.round(value * 100) / 100;
export const centreOf = (box: Box): Point => [box.x + box.width / 2, box.y + box.height / 2];
export const distance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export const touches = (a: Box, b: Box) =>
  a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height;

export const encloses = (a: Box, b: Box) =>
  a.x <= b.x && a.y <= b.y && b.x + b.width <= a.x + a.width && b.y + b.height <= a.y + a.height;

export const boxAround = (points: Point[]) => union(points.map(([x, y]) => ({ x, y, width: 0, height: 0 })));

export function union(boxes: Box[]): Box {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, width, height } of boxes) {
    left = Math.min(left, x, x + width);
    top = Math.min(top, y, y + height);
    right = Math.max(right, x, x + width);
    bottom = Math.max(bottom, y, y + height);
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}

export function rotated([x, y]: Point, [cx, cy]: Point, degrees: number): Point {
  const [sin, cos] = [Math.sin((degrees * Math.PI) / 180), Math.cos((degrees * Math.PI) / 180)];
  return [cx + (x - cx) * cos - (y - cy) * sin, cy + (x - cx) * sin + (y - cy) * cos];
}

/** Where a point of the unit square lies once it is stretched and turned like this element. */
export const onPage = (box: Placed, [u, v]: readonly [number, number]) =>
  rotated([box.x + u * box.width, box.y + v * box.height], centreOf(box), box.rotation);

export const bounds = (box: Placed): Box =>
  box.rotation ? boxAround(OUTLINES.rectangle.map((corner) => onPage(box, corner))) : box;

export const holds = (box: Placed, point: Point) => {
  const [x, y] = rotated(point, centreOf(box), -box.rotation);
  return encloses(box, { x, y, width: 0, height: 0 });
};

export const outlineOf = (element: Element): Point[] =>
  (element.kind === "shape" ? cornersOf(element) : OUTLINES.rectangle).map((corner) => onPage(element, corner));

/** The first point where the ray from `start` through `towards` meets a closed outline. */
export function firstCrossing(start: Point, towards: Point, outline: Point[]): Point | undefined {
  const [dx, dy] = [towards[0] - start[0], towards[1] - start[1]];
  let nearest = Infinity;
  outline.forEach((corner, index) => {
    const previous = outline.at(index - 1)!;
    const [ex, ey] = [corner[0] - previous[0], corner[1] - previous[1]];
    const [ox, oy] = [previous[0] - start[0], previous[1] - start[1]];
    const determinant = dx * ey - dy * ex;
    const [alongRay, alongEdge] = [(ox * ey - oy * ex) / determinant, (ox * dy - oy * dx) / determinant];
    if (alongRay >= 0 && alongRay < nearest && alongEdge >= -1e-9 && alongEdge <= 1 + 1e-9) nearest = alongRay;
  });
  return nearest === Infinity ? undefined : [start[0] + dx * nearest, start[1] + dy * nearest];
}

export function midpoint(points: Point[]): Point {
  const [a, b] = [points[(points.length - 1) >> 1]!, points[points.length >> 1]!];
  return [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
}

/** The stored form of absolute points: their box, and the points relative to it. */
export function pathFields(points: Point[]): Path {
  const box = boxAround(points);
  return {
    x: rounded(box.x),
    y: rounded(box.y),
    width: rounded(box.width),
    height: rounded(box.height),
    points: points.map(([x, y]) => [rounded(x - box.x), rounded(y - box.y)]),
  };
}

const DIAGONAL: Point[] = [
  [0, 0],
  [1, 1],
];

/** The stored points stretched over the element's present size. */
export function localPoints(path: Path): Point[] {
  const points = path.points.length ? path.points : DIAGONAL;
  const box = boxAround(points);
  const [sx, sy] = [box.width && path.width / box.width, box.height && path.height / box.height];
  return points.map(([x, y]) => [(x - box.x) * sx, (y - box.y) * sy]);
}

export const absolutePoints = (path: Path): Point[] => localPoints(path).map(([x, y]) => [path.x + x, path.y + y]);

export const clamp = (value: number, least: number, most: number) => Math.min(most, Math.max(least, value));
export const exact = ([x, y]: Point): Point => [rounded(x), rounded(y)];
export const between = (from: Point, to: Point): Point => [to[0] - from[0], to[1] - from[1]];
export const plus = (point: Point, by: Point): Point => [point[0] + by[0], point[1] + by[1]];
export const angleOf = (from: Point, to: Point) => (Math.atan2(to[1] - from[1], to[0] - from[0]) * 180) / Math.PI;

export const grown = ({ x, y, width, height }: Box, margin: number): Box => ({
  x: x - margin,
  y: y - margin,
  width: width + 2 * margin,
  height: height + 2 * margin,
});

export const roundedBox = ({ x, y, width, height }: Box): Box => ({
  x: rounded(x),
  y: rounded(y),
  width: rounded(width),
  height: rounded(height),
});

/** The inverse of `onPage`. */
export function onUnitSquare(box: Placed, point: Point): Point {
  const [x, y] = rotated(point, centreOf(box), -box.rotation);
  return [(x - box.x) / (box.width || 1), (y - box.y) / (box.height || 1)];
}

export function distanceToPath([x, y]: Point, path: Point[]): number {
  return path.reduce((least, [ax, ay], index) => {
    const [dx, dy] = between([ax, ay], path[index + 1] ?? [ax, ay]);
    const along = clamp(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1), 0, 1);
    return Math.min(least, Math.hypot(ax + dx * along - x, ay + dy * along - y));
  }, Infinity);
}

export function isInside([x, y]: Point, outline: Point[]): boolean {
  const crossed = outline.filter(([ax, ay], index) => {
    const [bx, by] = outline.at(index - 1)!;
    return ay > y !== by > y && x < ax + ((bx - ax) * (y - ay)) / (by - ay);
  });
  return crossed.length % 2 === 1;
}

/** The Bézier segments of a Catmull-Rom curve through the points. */
export function curves(points: Point[]): [Point, Point, Point, Point][] {
  const at = (index: number) => points[clamp(index, 0, points.length - 1)]!;
  return points.slice(1).map((c, index) => {
    const [a, b, d] = [at(index - 1), at(index), at(index + 2)];
    return [
      b,
      [b[0] + (c[0] - a[0]) / 6, b[1] + (c[1] - a[1]) / 6],
      [c[0] - (d[0] - b[0]) / 6, c[1] - (d[1] - b[1]) / 6],
      c,
    ];
  });
}

/** The point at a share of the way along a cubic Bézier curve. */
export function onCurve([a, b, c, d]: [Point, Point, Point, Point], t: number): Point {
  const s = 1 - t;
  const on = (axis: 0 | 1) => s ** 3 * a[axis] + 3 * s * t * (s * b[axis] + t * c[axis]) + t ** 3 * d[axis];
  return [on(0), on(1)];
}

const CURVE_STEPS = 12;

/** Where an arrow, line or pen stroke runs on the page, with any curve cut into short segments. */
export function courseOf(element: Path & Placed & { path?: string }): Point[] {
  const points = absolutePoints(element).map((point) => rotated(point, centreOf(element), element.rotation));
  if (element.path !== "curved") return points;
  const steps = curves(points).flatMap((curve) =>
    Array.from({ length: CURVE_STEPS }, (_, step) => onCurve(curve, step / CURVE_STEPS)),
  );
  return [...steps, points.at(-1)!];
}

/** The point that is a share of the way along a path, by length. */
export function along(points: Point[], share: number): Point {
  const lengths = points.slice(1).map((point, index) => distance(points[index]!, point));
  let left = share * lengths.reduce((sum, length) => sum + length, 0);
  for (const [index, length] of lengths.entries()) {
    const [dx, dy] = between(points[index]!, points[index + 1]!);
    if (length && left <= length) return plus(points[index]!, [(dx * left) / length, (dy * left) / length]);
    left -= length;
  }
  return points.at(-1)!;
}
