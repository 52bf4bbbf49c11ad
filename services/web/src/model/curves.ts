import type { Point } from "./records";

/** The point at a share of the way along a cubic Bézier curve. */
export function onCurve([a, b, c, d]: [Point, Point, Point, Point], t: number): Point {
  const s = 1 - t;
  const on = (axis: 0 | 1) => s ** 3 * a[axis] + 3 * s * t * (s * b[axis] + t * c[axis]) + t ** 3 * d[axis];
  return [on(0), on(1)];
}
