import { absolutePoints, centreOf, firstCrossing, holds, onPage, outlineOf, pathFields } from "./geometry";
import type { Arrow, Element, Point } from "./records";

type Find = (id: string) => Element | undefined;

/** A stand-in for the server's route, shown during a gesture and until the edit is stored. */
export function rerouted(arrow: Arrow, find: Find): Arrow {
  const [source, target] = [arrow.from, arrow.to].map((id) => {
    const element = id ? find(id) : undefined;
    return element?.removed ? undefined : element;
  });
  const last = absolutePoints(arrow);
  const route = [...arrow.waypoints];
  if (arrow.from) route.unshift(source ? onPage(source, arrow.fromAnchor) : last[0]!);
  if (arrow.to) route.push(target ? onPage(target, arrow.toAnchor) : last.at(-1)!);
  if (route.length < 2 || (arrow.from === arrow.to && !arrow.waypoints.length)) return arrow;
  if (arrow.path === "elbow") route.splice(0, Infinity, ...squared(route, arrow, source, target));
  const start = source ? landing(route[1]!, route[0]!, source) : route[0]!;
  const end = target ? landing(route.at(-2)!, route.at(-1)!, target) : route.at(-1)!;
  return { ...arrow, labelAt: null, ...pathFields([start, ...route.slice(1, -1), end]) };
}

function landing(start: Point, aim: Point, element: Element): Point {
  const outline = outlineOf(element);
  return firstCrossing(start, aim, outline) ?? firstCrossing(start, centreOf(element), outline) ?? aim;
}

/** The axis by which an end that is pinned to a side leaves it. */
function axisAt([u, v]: Point): number | undefined {
  return u === 0.5 && v === 0.5 ? undefined : Number(Math.abs(v - 0.5) > Math.abs(u - 0.5));
}

/** Right angles between the points: one corner where that lies clear of both ends, and otherwise two. */
function squared(route: Point[], arrow: Arrow, source: Element | undefined, target: Element | undefined): Point[] {
  const [first, second] = arrow.points;
  const isClear = (point: Point) => [source, target].every((end) => !end || !holds(end, point));
  return route.flatMap((a, index): Point[] => {
    const b = route[index + 1];
    if (!b || a[0] === b[0] || a[1] === b[1]) return [a];
    const corner = (axis: number): Point => (axis ? [a[0], b[1]] : [b[0], a[1]]);
    const longer = Number(Math.abs(b[1] - a[1]) > Math.abs(b[0] - a[0]));
    // It keeps the way that it set out before, so that the route does not jump when a drag begins.
    const usual =
      index === 0 && first && second && isClear(corner(0)) && isClear(corner(1))
        ? Number(first[0] === second[0])
        : longer;
    const pinned = index === route.length - 2 && target ? axisAt(arrow.toAnchor) : undefined;
    const leaves =
      (index === 0 && source ? axisAt(arrow.fromAnchor) : undefined) ??
      (pinned !== undefined && isClear(corner(1 - pinned)) ? 1 - pinned : usual);
    if (leaves !== pinned && isClear(corner(leaves))) return [a, corner(leaves)];
    const [x, y] = [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
    return leaves ? [a, [a[0], y], [b[0], y]] : [a, [x, a[1]], [x, b[1]]];
  });
}
