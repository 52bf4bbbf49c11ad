import {
  type Box,
  bounds,
  centreOf,
  courseOf,
  distanceToPath,
  grown,
  holds,
  isInside,
  outlineOf,
  rotated,
} from "./geometry";
import { arrowLabelWidth, isLettered, labelOf } from "./lettering";
import type { Element, Point } from "./records";

export const isClear = (color: string) => color[0] !== "#" && /^(none|transparent)$/i.test(color);

const strokeWidthOf = (element: Element) => ("strokeWidth" in element ? element.strokeWidth : 0);

/** A box around all that an element can paint: its stroke, heads, label and the bulge of a curve. */
export function reachOf(element: Element): Box {
  const label =
    element.kind === "arrow" && element.text
      ? Math.max(arrowLabelWidth(element) / 2, labelOf(element, true).height)
      : 0;
  const bulge = "path" in element && element.path === "curved" ? Math.max(element.width, element.height) / 6 : 0;
  return grown(bounds(element), Math.max(label, bulge) + 3 * strokeWidthOf(element) + 8);
}

/** Whether a point is within `slack` of an element's lines or words. */
export function hitsInk(element: Element, point: Point, slack: number): boolean {
  const outline = "points" in element ? [] : outlineOf(element);
  const path = "points" in element ? courseOf(element) : [...outline, outline[0]!];
  if (distanceToPath(point, path) <= slack + strokeWidthOf(element) / 2) return true;
  if (!isLettered(element) || !element.text) return false;
  const [x, y] = rotated(point, centreOf(element), -element.rotation);
  return holds({ ...grown(labelOf(element), slack), rotation: 0 }, [x - element.x, y - element.y]);
}

/** A shape with no fill has none, so what lies behind it can be picked. */
export const hasSurface = (element: Element) =>
  element.kind === "shape" || element.kind === "line" ? !isClear(element.fill) : !("points" in element);

export const hits = (element: Element, point: Point, slack: number) =>
  (hasSurface(element) && isInside(point, "points" in element ? courseOf(element) : outlineOf(element))) ||
  hitsInk(element, point, slack);
