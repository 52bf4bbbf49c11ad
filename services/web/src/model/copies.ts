import { generateNKeysBetween } from "fractional-indexing";
import { type Animation, inTime } from "./animation/timeline";
import { absolutePoints, exact, plus } from "./geometry";
import { type Arrow, type Element, type Point, inOrder, newId } from "./records";

/** A symbol goes along when an element is spread, and is never stored. */
const CARRIED = Symbol("The animations of a copy, or the id of the element whose animations it takes");
type Carrier = Element & { [CARRIED]?: Animation[] | string };

const byElement = (animations: Iterable<Animation>) =>
  Map.groupBy(animations, ({ removed, element }) => (removed ? undefined : element));

export function animationsOf(elements: Element[], stored: Map<string, Animation>): Animation[] {
  const owned = byElement(stored.values());
  return elements.flatMap(({ id }) => owned.get(id) ?? []);
}

/** For elements from the clipboard, whose animations may not be on this canvas. It throws if those are damaged. */
export function carrying(elements: Element[], animations: Animation[] = []): Carrier[] {
  for (const { ease, properties, fromProperties, keyframes } of animations) {
    const isSound = [properties, fromProperties, ...keyframes.map((key) => key.properties)].every(
      (pose) => pose.constructor === Object,
    );
    if (!isSound || [ease, ...keyframes.map((key) => key.ease ?? "")].some((name) => typeof name !== "string"))
      throw new TypeError("An animation is damaged.");
  }
  const owned = byElement(animations);
  return elements.map((element) => ({ ...element, [CARRIED]: owned.get(element.id) ?? [] }));
}

/** New animations for any of these elements that are copies. */
export function animationsOfCopies(elements: Carrier[], stored: Map<string, Animation>): Animation[] {
  const owned = byElement(elements.some((element) => element[CARRIED]) ? stored.values() : []);
  return elements.flatMap(({ id: element, [CARRIED]: carried = [] }) =>
    inTime(typeof carried === "string" ? (owned.get(carried) ?? []) : carried).map(
      // Ids break ties in time, so the copies' ids keep the order of the originals.
      (animation, index) => ({ ...animation, id: `${element}-${index.toString(36).padStart(4, "0")}`, element }),
    ),
  );
}

/** The same elements under new ids and in new groups, on top of `z`. Arrows between them join the copies. */
export function copiesOf(originals: Carrier[], by: Point, page: string, z: string | undefined): Element[] {
  const ids = new Map(originals.map(({ id }) => [id, newId()]));
  const groups = new Map(originals.flatMap((element) => element.groups).map((group) => [group, newId()]));
  const keys = generateNKeysBetween(z, null, originals.length);
  return inOrder([...originals]).map((element, index) => {
    const [x, y] = exact(plus([element.x, element.y], by));
    return {
      ...element,
      ...(element.kind === "arrow" && rebound(element, ids, by)),
      id: ids.get(element.id)!,
      [CARRIED]: element[CARRIED] ?? element.id,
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
