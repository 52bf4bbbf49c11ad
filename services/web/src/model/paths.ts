import { courseOf, distance, midpoint } from "./geometry";
import type { Arrow, Filled, Point } from "./records";

export type Bendable = Arrow | Filled<"line">;

/** The middles of an element's sides, where an arrow's end can be pinned. */
export const PORTS: Point[] = [
  [0.5, 0],
  [1, 0.5],
  [0.5, 1],
  [0, 0.5],
];

/** The points that a person can drag: both ends, and the bends that someone made. */
export function jointsOf(element: Bendable): Point[] {
  const corners = courseOf({ ...element, path: "straight" });
  if (element.kind === "line") return corners;
  const joints = [
    ...(element.from ? [corners[0]!] : []),
    ...element.waypoints,
    ...(element.to ? [corners.at(-1)!] : []),
  ];
  return joints.length < 2 ? [corners[0]!, corners.at(-1)!] : joints;
}

/** For each two joints in a row, the middle of the drawn path between them. */
export function middlesOf(element: Bendable): Point[] {
  const course = courseOf(element);
  const indexes = jointsOf(element).map((joint) =>
    course.reduce((best, point, index) => (distance(point, joint) < distance(course[best]!, joint) ? index : best), 0),
  );
  return indexes
    .slice(1)
    .map((end, index) => midpoint(course.slice(Math.min(end, indexes[index]!), Math.max(end, indexes[index]!) + 1)));
}
