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
  const start = source ? landing(route[1]!, route[0]!, source) : route[0]!;
  const end = target ? landing(route.at(-2)!, route.at(-1)!, target) : route.at(-1)!;
  return { ...arrow, ...pathFields([start, ...route.slice(1, -1), end]) };
}

function landing(start: Point, aim: Point, element: Element): Point {
  const outline = outlineOf(element);
  return firstCrossing(start, aim, outline) ?? firstCrossing(start, centreOf(element), outline) ?? aim;
}
