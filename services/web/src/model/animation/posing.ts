import { ANIMATED } from "../../generated/model";
import {
  absolutePoints,
  between,
  centreOf,
  distance,
  firstCrossing,
  onPage,
  outlineOf,
  pathFields,
  rotated,
} from "../geometry";
import { refitted } from "../lettering";
import type { Arrow, Element, Fields, Point } from "../records";
import { type Animation, type Channel, type Value, channelsOf, isOn } from "./timeline";

/** An element as its animations have it at one time. */
export type Posed = Element & {
  scale?: number;
  /** One that is drawn the same, if this is only moved, turned, scaled or faded. Its view need not render again. */
  look?: Element;
  /** Its node's place among the bitmaps of a playing page. */
  layer?: number;
};

/** The elements that are not as they rest. Null is for one that does not show. */
export type Poses = Map<string, Posed | null>;

const FAINTEST = 0.001;
const PLACING = new Set(["x", "y", "scale", "rotation", "opacity"]);

interface Rig {
  element: Element;
  animations: Animation[];
  channels: Channel[];
  values: Value[];
  pose: Posed;
}

/** Poses a page. It keeps each element's last pose, so that one which stands still is not drawn again. */
export class Poser {
  private readonly rigs = new Map<string, Rig>();
  /** While it plays, font sizes go in quarters of a pixel, since the browser prepares a font anew for each size. */
  isPlaying = false;

  /** `timed` has every element that is animated, is not always on, or is an arrow bound to such a one. */
  at(
    time: number,
    duration: number,
    timed: Element[],
    animations: Map<string, Animation[]>,
    find: (id: string) => Element | undefined,
  ): Poses {
    const poses: Poses = new Map();
    for (const element of timed) {
      const own = animations.get(element.id);
      if (!isOn(element, time, duration)) poses.set(element.id, null);
      else if (own) poses.set(element.id, this.posed(element, own, time));
    }
    for (const arrow of timed) {
      if (arrow.kind !== "arrow" || poses.get(arrow.id) === null) continue;
      const ends = [arrow.from, arrow.to].map((id) => [find(id ?? ""), poses.get(id ?? "")] as const);
      if (ends.some(([, pose]) => pose === null)) poses.set(arrow.id, null);
      else if (ends.some(([, pose]) => pose)) {
        const bent = following(arrow, ends);
        const rig = animations.has(arrow.id) ? this.rigs.get(arrow.id) : undefined;
        if (bent !== arrow) poses.set(arrow.id, rig ? withValues(bent, rig.channels, rig.values) : bent);
      }
    }
    for (const [id, pose] of poses) if (pose && Math.min(pose.opacity, pose.scale ?? 1) < FAINTEST) poses.set(id, null);
    return poses;
  }

  private posed(element: Element, animations: Animation[], time: number): Posed {
    let rig = this.rigs.get(element.id);
    if (rig?.element !== element || rig.animations !== animations) {
      rig = { element, animations, channels: channelsOf(element, animations), values: [], pose: element };
      this.rigs.set(element.id, rig);
    }
    const { channels, values: last, pose } = rig;
    const values = channels.map((channel) =>
      this.isPlaying && channel.name === "fontSize" ? Math.round(Number(channel.at(time)) * 4) / 4 : channel.at(time),
    );
    const changed = channels.filter((_, index) => values[index] !== last[index]);
    if (changed.length) {
      const look = changed.every(({ name }) => PLACING.has(name)) ? (pose.look ?? pose) : undefined;
      const next = withValues(element, channels, values);
      if (element.kind === "text" && changed.some(({ name }) => name === "width" || name === "fontSize"))
        rig.pose = refitted(next);
      else if (element.kind === "text") rig.pose = Object.assign(next, { width: pose.width, height: pose.height });
      else rig.pose = next;
      rig.pose.look = look;
      rig.values = values;
    }
    return rig.pose;
  }
}

function withValues(element: Element, channels: Channel[], values: Value[]): Posed {
  const pose: Fields = { ...element };
  channels.forEach(({ name }, index) => {
    pose[ANIMATED[name]] = name === "x" || name === "y" ? element[name] + Number(values[index]) : values[index];
    if (element.kind === "text" && name === "width") pose.autoSize = false;
  });
  return pose as unknown as Posed;
}

/** The stored route is bent rather than found again, so that it cannot jump from one frame to the next. */
function following(arrow: Arrow, ends: (readonly [Element | undefined, Posed | null | undefined])[]): Arrow {
  const route = absolutePoints(arrow);
  const [first, last] = ends.map(([resting, pose], end): Point =>
    resting && pose ? shiftOf(route.at(-end)!, resting, pose) : [0, 0],
  ) as [Point, Point];
  if (Math.max(...[...first, ...last].map(Math.abs)) < FAINTEST) return arrow;
  if (arrow.path !== "elbow") {
    route.forEach((point, index) => {
      for (const axis of [0, 1] as const)
        point[axis] += first[axis] + ((last[axis] - first[axis]) * index) / (route.length - 1);
    });
    const [start, end] = ends.map(([, pose]) => pose);
    if (start) route[0] = landing(route[1]!, route[0]!, start);
    if (end) route[route.length - 1] = landing(route.at(-2)!, route.at(-1)!, end);
    return { ...arrow, ...pathFields(route) };
  }
  const middle = (): Point => [(route[0]![0] + route[1]![0]) / 2, (route[0]![1] + route[1]![1]) / 2];
  if (route.length === 2) route.splice(1, 0, middle(), middle());
  const legs = [
    [route[0]!, route[1]!, first],
    [route.at(-1)!, route.at(-2)!, last],
  ] as const;
  const across = legs.map(([end, corner]) => (Math.abs(end[0] - corner[0]) >= Math.abs(end[1] - corner[1]) ? 1 : 0));
  legs.forEach(([end, corner, shift], leg) => {
    [end[0], end[1]] = [end[0] + shift[0], end[1] + shift[1]];
    corner[across[leg]!] += shift[across[leg]!];
  });
  return { ...arrow, ...pathFields(route) };
}

/** How far a pose carries a point of its element. */
function shiftOf(point: Point, resting: Element, pose: Posed): Point {
  const [x, y] = rotated(point, centreOf(resting), -resting.rotation);
  const unit: Point = [(x - resting.x) / (resting.width || 1), (y - resting.y) / (resting.height || 1)];
  return between(point, onPage(atFullSize(pose), unit));
}

/** An end that has been carried to the far side of its element stops at the near one. */
function landing(start: Point, tip: Point, pose: Posed): Point {
  const crossing = firstCrossing(start, tip, outlineOf(atFullSize(pose)));
  return crossing && distance(start, crossing) < distance(start, tip) ? crossing : tip;
}

/** With its scale in its box, for geometry. */
export function atFullSize(pose: Posed): Element {
  const { x, y, width, height, scale = 1 } = pose;
  if (scale === 1) return pose;
  const [left, top] = [x + (width * (1 - scale)) / 2, y + (height * (1 - scale)) / 2];
  return { ...pose, x: left, y: top, width: width * scale, height: height * scale };
}
