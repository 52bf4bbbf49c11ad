import type { CSSProperties } from "react";
import { DEFAULTS } from "../generated/model";
import { SCHEMAS } from "../generated/schemas";
import { isClear } from "./hits";
import type { Element } from "./records";

/** In the order that the server applies them, each with its CSS function and unit. */
const FILTERS = [
  ["brightness", "brightness", "%"],
  ["contrast", "contrast", "%"],
  ["saturate", "saturate", "%"],
  ["grayscale", "grayscale", "%"],
  ["hueRotate", "hue-rotate", "deg"],
  ["invert", "invert", "%"],
  ["sepia", "sepia", "%"],
  ["blur", "blur", "px"],
] as const;

export const EFFECT_GROUPS = {
  Shadow: ["shadowX", "shadowY", "shadowBlur", "shadowColor"],
  Filters: FILTERS.map(([name]): string => name),
  "Flip and tilt": ["flipX", "flipY", "tiltX", "tiltY"],
};
export const EFFECT_FIELDS = [...Object.values(EFFECT_GROUPS).flat(), "clip"];

const radians = (degrees: number) => (degrees * Math.PI) / 180;

/** Whether a kind has corners to round, by its own drawing or by being clipped. */
export const hasCorners = (kind: Element["kind"]) => !("points" in DEFAULTS[kind] || SCHEMAS[kind]?.radius?.internal);

const isAltered = (element: Element, name: (typeof FILTERS)[number][0]) => element[name] !== DEFAULTS.image[name];
const isShadowed = ({ shadowX, shadowY, shadowBlur, shadowColor }: Element) =>
  !!(shadowX || shadowY || shadowBlur) && !isClear(shadowColor);

/** Spelled out, since a field that is looked up by a varying name takes several times as long. */
const isFiltered = ({ brightness, contrast, saturate, grayscale, hueRotate, invert, sepia, blur }: Element) =>
  brightness !== 100 || contrast !== 100 || saturate !== 100 || !!(grayscale || hueRotate || invert || sepia || blur);

function filterOf(element: Element): string {
  const steps = FILTERS.filter(([name]) => isAltered(element, name)).map(
    ([name, css, unit]) => `${css}(${element[name]}${unit})`,
  );
  const { shadowX, shadowY, shadowBlur, shadowColor } = element;
  // Unlike box-shadow, drop-shadow takes the blur's standard deviation, which is half its radius.
  if (isShadowed(element)) steps.push(`drop-shadow(${shadowX}px ${shadowY}px ${shadowBlur / 2}px ${shadowColor})`);
  return steps.join(" ");
}

function transformOf({ flipX, flipY, tiltX, tiltY }: Element): string {
  if (!(flipX || flipY || tiltX || tiltY)) return "";
  const [x, y, across, down] = [flipX ? -1 : 1, flipY ? -1 : 1, radians(tiltY), radians(tiltX)];
  return `matrix(${[x * Math.cos(across), x * Math.sin(across) * Math.sin(down), 0, y * Math.cos(down), 0, 0]})`;
}

/** A kind that draws corners of its own has a default radius above 0. */
function cutOf({ kind, clip, radius }: Element): string {
  const round = radius && !DEFAULTS[kind].radius && hasCorners(kind) ? radius : 0;
  return round || clip.some(Boolean)
    ? `inset(${clip.map((share) => `${share * 100}%`).join(" ")} round ${round}px)`
    : "";
}

/** A crowded view asks this of every element, so it builds nothing. */
export const hasEffects = (element: Element) =>
  isShadowed(element) || isFiltered(element) || !!(transformOf(element) || cutOf(element));

/** The filters go on a box outside the one that is cut and flipped, so that a shadow is neither. */
export function effectsOf(element: Element): [outer: CSSProperties, inner: CSSProperties] | undefined {
  if (!hasEffects(element)) return undefined;
  return [{ filter: filterOf(element) }, { transform: transformOf(element), clipPath: cutOf(element) }];
}
