import { ALSO_ANIMATED, ALWAYS_ANIMATED, ANIMATED, USUAL_SECONDS } from "../../generated/model";
import { clamp } from "../geometry";
import type { Element, Fields, Filled } from "../records";
import { type Curve, curveOf } from "./eases";

export type Animation = Filled<"animations">;
export type Pose = Animation["properties"];
export type Keyframe = Animation["keyframes"][number];
export type Property = keyof typeof ANIMATED;
export type Value = number | string;

interface Stop {
  time: number;
  value: Value;
  /** Of the way to it. */
  ease: Curve;
}

const STILL: Pose = { x: 0, y: 0, scale: 1 };

export const isColor = (name: Property) => /color$/i.test(name);

export const animatable = ({ kind }: Element): Property[] => [
  ...ALWAYS_ANIMATED,
  ...(ALSO_ANIMATED[kind as keyof typeof ALSO_ANIMATED] ?? []),
];

export const restingValue = (element: Element, name: Property) =>
  STILL[name] ?? ((element as unknown as Fields)[ANIMATED[name]] as Value);

/** One property of one element. Of the animations that have begun, the one that began last decides it. */
export class Channel {
  private readonly runs: Stop[][] = [];

  constructor(
    readonly name: Property,
    private before: Value,
  ) {}

  /** In the order that they begin. */
  add(animation: Animation): void {
    const [{ name }, { method, position, ease }] = [this, animation];
    const start = startsOf(animation)[name];
    const settled = this.runs.at(-1)?.at(-1)?.value ?? this.before;
    const end =
      (method === "from" ? undefined : animation.properties[name]) ?? (start === undefined ? undefined : settled);
    if (start !== undefined && !this.runs.length) this.before = start;
    const marks = new Map<number, [Value, string]>([[0, [start ?? this.at(position), ease]]]);
    if (end !== undefined) marks.set(100, [end, ease]);
    for (const { percentage, properties, ease: own } of animation.keyframes)
      if (properties[name] !== undefined) marks.set(percentage, [properties[name], own ?? ease]);
    this.runs.push(
      [...marks]
        .sort(([a], [b]) => a - b)
        .map(([share, [value, way]]) => ({
          time: position + (lengthOf(animation) * share) / 100,
          value,
          ease: curveOf(way),
        })),
    );
  }

  at(time: number): Value {
    const stops = this.runs.findLast((run) => run[0]!.time <= time);
    if (!stops) return this.before;
    const reached = stops.findLastIndex((stop) => stop.time <= time);
    const [last, next] = [stops[reached]!, stops[reached + 1]];
    if (!next) return last.value;
    const share = next.ease((time - last.time) / (next.time - last.time));
    if (typeof last.value === "string") return mixed(last.value, `${next.value}`, share);
    const value = last.value + (Number(next.value) - last.value) * share;
    if (this.name === "x" || this.name === "y" || this.name === "rotation") return value;
    return this.name === "opacity" ? clamp(value, 0, 1) : Math.max(this.name === "fontSize" ? 1 : 0, value);
  }
}

export function channelsOf(element: Element, animations: Animation[]): Channel[] {
  const ordered = inTime(animations);
  return animatable(element).flatMap((name) => {
    const own = ordered.filter((animation) => propertiesOf(animation).includes(name));
    if (!own.length) return [];
    const channel = new Channel(name, restingValue(element, name));
    for (const animation of own) channel.add(animation);
    return channel;
  });
}

export const inTime = (animations: Animation[]) =>
  animations.toSorted((a, b) => a.position - b.position || lengthOf(a) - lengthOf(b) || (a.id < b.id ? -1 : 1));

export const lengthOf = ({ method, duration }: Animation) => (method === "set" ? 0 : duration);

const startsOf = ({ method, properties, fromProperties }: Animation): Pose =>
  method === "from" ? properties : method === "fromTo" ? fromProperties : {};

export const propertiesOf = (animation: Animation) =>
  Object.keys(
    Object.assign({}, animation.properties, startsOf(animation), ...animation.keyframes.map((key) => key.properties)),
  ) as Property[];

export const exactTime = (seconds: number) => Math.round(seconds * 1e6) / 1e6;

/** The page's own or, if it has none, long enough for all that is on it. */
export function durationOf(own: number | null | undefined, elements: Element[], animations: Animation[]): number {
  const ends = [
    ...elements.map(({ start, duration }) => start + (duration || 1)),
    ...animations.map((animation) => animation.position + lengthOf(animation)),
  ];
  return own || exactTime(ends.reduce((a, b) => Math.max(a, b), USUAL_SECONDS as number));
}

export function isOn({ start, duration }: Element, time: number, pageDuration: number): boolean {
  const end = duration === null ? Infinity : exactTime(start + duration);
  return start <= time && (time < end || end >= pageDuration);
}

const reader = new OffscreenCanvas(1, 1).getContext("2d")!;
const parsed = new Map<string, number[]>();

/** A canvas gives any colour back as #rrggbb or rgba(r, g, b, a). */
function rgba(color: string): number[] {
  if (!parsed.has(color)) {
    reader.fillStyle = "transparent";
    reader.fillStyle = color;
    const read = `${reader.fillStyle}`;
    const [r = 0, g = 0, b = 0, a = 1] = read.startsWith("#")
      ? read.match(/\w\w/g)!.map((pair) => parseInt(pair, 16))
      : read.match(/[\d.]+/g)!.map(Number);
    parsed.set(color, [r, g, b, Math.round(a * 255)]);
  }
  return parsed.get(color)!;
}

function mixed(first: string, second: string, share: number): string {
  const [a, b] = [rgba(first), rgba(second)];
  const [from, to] = [a[3] ? a : b.with(3, 0), b[3] ? b : a.with(3, 0)];
  const parts = from.map((part, index) => Math.round(clamp(part + (to[index]! - part) * share, 0, 255)));
  return `#${parts.map((part) => part.toString(16).padStart(2, "0")).join("")}`;
}
