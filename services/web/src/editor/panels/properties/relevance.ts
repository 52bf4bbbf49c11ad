import type { KindName } from "../../../generated/model";
import { hasCorners } from "../../../model/effects";
import { isClear } from "../../../model/hits";
import type { Fields, Root } from "../../../model/records";
import { LETTERING } from "./looks";

type Test = (element: Fields) => unknown;

const shows = (color: unknown) => !isClear(`${color}`);
const isLettered: Test = ({ kind, text }) => text || (kind !== "shape" && kind !== "arrow");
const isStroked: Test = ({ stroke }) => shows(stroke);
const isShadowed: Test = ({ shadowX, shadowY, shadowBlur }) => shadowX || shadowY || shadowBlur;
/** Under a backdrop, the background only holds its average colour. */
const showsBackground: Test = ({ width, backdrop }) =>
  !width || ((backdrop as { type?: string } | null | undefined)?.type ?? "color") === "color";
const hasFocus: Test = ({ fit, zoom }) => fit !== "fill" || zoom !== 1;

/** For an element's field that does not always show in the drawing, when it does. */
const WHEN: Record<string, Test> = {
  ...Object.fromEntries(LETTERING.map((name) => [name, isLettered])),
  fillStyle: ({ fill }) => shows(fill),
  strokeStyle: isStroked,
  strokeWidth: isStroked,
  radius: ({ kind, shape, fill, radius }) =>
    kind === "shape" ? shape === "rectangle" : kind === "text" ? radius || shows(fill) : hasCorners(kind as KindName),
  sides: ({ shape, vertices }) => shape === "star" || (shape === "polygon" && !(vertices as unknown[]).length),
  innerRadius: ({ shape }) => shape === "star",
  avoid: ({ from, to }) => from || to,
  autoSize: isLettered,
  autoHeight: ({ autoSize }) => !autoSize,
  focalX: hasFocus,
  focalY: hasFocus,
  url: ({ kind, windowType }) => kind !== "window" || windowType === "browser",
  thinning: ({ data }) => !data,
  shadowX: isShadowed,
  shadowY: isShadowed,
  shadowBlur: isShadowed,
  shadowColor: isShadowed,
};

/** The panel shows a field only where changing it would change something. Without a test, that is everywhere. */
export const relevanceOf = (root: Root, name: string): Test | undefined =>
  root === "elements" ? WHEN[name] : name === "background" ? showsBackground : undefined;
