import { generateNKeysBetween } from "fractional-indexing";
import { absolutePoints, exact, plus } from "./geometry";
import { type Arrow, type Element, type Point, inOrder, newId } from "./records";

/** The same elements under new ids and in new groups, on top of `z`. Arrows between them join the copies. */
export function copiesOf(originals: Element[], by: Point, page: string, z: string | undefined): Element[] {
  const ids = new Map(originals.map(({ id }) => [id, newId()]));
  const groups = new Map(originals.flatMap((element) => element.groups).map((group) => [group, newId()]));
  const keys = generateNKeysBetween(z, null, originals.length);
  return inOrder([...originals]).map((element, index) => {
    const [x, y] = exact(plus([element.x, element.y], by));
    return {
      ...element,
      ...(element.kind === "arrow" && rebound(element, ids, by)),
      id: ids.get(element.id)!,
      groups: element.groups.map((group) => groups.get(group)!),
      z: keys[index]!,
      locked: false,
      page,
      x,
      y,
    };
  });
}

/** An end whose element is not copied is set free where it is. */
function rebound(arrow: Arrow, ids: Map<string, string>, by: Point): object {
  const [from, to] = [arrow.from, arrow.to].map((id) => ids.get(id ?? "") ?? null);
  const route = absolutePoints(arrow);
  const waypoints = [
    ...(arrow.from && !from ? [route[0]!] : []),
    ...arrow.waypoints,
    ...(arrow.to && !to ? [route.at(-1)!] : []),
  ];
  return { from, to, waypoints: waypoints.map((point) => exact(plus(point, by))) };
}
