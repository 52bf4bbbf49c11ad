import { absolutePoints, centreOf, firstCrossing, onPage, outlineOf, pathFields } from "./geometry";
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
  if (arrow.path === "elbow")
    route.splice(0, Infinity, ...squared(route, source && arrow.fromAnchor, target && arrow.toAnchor));
  const start = source ? landing(route[1]!, route[0]!, source) : route[0]!;
  const end = target ? landing(route.at(-2)!, route.at(-1)!, target) : route.at(-1)!;
  return { ...arrow, labelAt: null, ...pathFields([start, ...route.slice(1, -1), end]) };
}

function landing(start: Point, aim: Point, element: Element): Point {
  const outline = outlineOf(element);
  return firstCrossing(start, aim, outline) ?? firstCrossing(start, centreOf(element), outline) ?? aim;
}

/** Right angles between the points. An end that is pinned to a side leaves that side squarely. */
function squared(route: Point[], fromAnchor: Point | undefined, toAnchor: Point | undefined): Point[] {
  const axisAt = (anchor: Point | undefined) =>
    !anchor || (anchor[0] === 0.5 && anchor[1] === 0.5)
      ? undefined
      : Number(Math.abs(anchor[1] - 0.5) > Math.abs(anchor[0] - 0.5));
  return route.flatMap((a, index): Point[] => {
    const b = route[index + 1];
    if (!b || a[0] === b[0] || a[1] === b[1]) return [a];
    const longer = Number(Math.abs(b[1] - a[1]) > Math.abs(b[0] - a[0]));
    const leaves = (index === 0 ? axisAt(fromAnchor) : undefined) ?? longer;
    const arrives =
      (index === route.length - 2 ? axisAt(toAnchor) : undefined) ?? (route.length > 2 ? 1 - leaves : longer);
    const [x, y] = [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
    if (leaves !== arrives) return [a, leaves ? [a[0], b[1]] : [b[0], a[1]]];
    return leaves ? [a, [a[0], y], [b[0], y]] : [a, [x, a[1]], [x, b[1]]];
  });
}
