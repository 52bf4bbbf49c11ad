import { ARROW, AUTO_SIZE, LABEL_ROOMS } from "../generated/model";
import { fontStack, weightOf } from "../ui/fonts";
import { remembered } from "../ui/remembered";
import { type Box, along, curves, grown, localPoints, midpoint, onCurve } from "./geometry";
import type { Element, Filled, Point } from "./records";
import { withValues } from "./variables";

/*
 * Text measured in this browser, for hit tests, the overview and sizes that the server has not yet derived.
 * None of it is ever stored, so it does no harm when a font is late.
 */

export type Lettered = Filled<"shape"> | Filled<"text"> | Filled<"arrow">;

export interface Block extends Box {
  lines: string[];
  align: "left" | "center" | "right";
}

const SHARES = { left: 0, top: 0, center: 0.5, middle: 0.5, right: 1, bottom: 1 };
/** A line may break after each of these. */
const WORDS =
  /[\p{Ideographic}\p{sc=Hiragana}\p{sc=Katakana}]\s*|[^\s\p{Ideographic}\p{sc=Hiragana}\p{sc=Katakana}]+\s*|\s+/gu;
const ruler = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })!;

/** By letter spacing and font. A gesture or an animation measures the same words in every frame. */
function measurers() {
  return remembered((style) => {
    const [spacing, font] = [style.slice(0, style.indexOf(" ")), style.slice(style.indexOf(" ") + 1)];
    return remembered((text) => {
      if (rulerStyle !== style) [ruler.font, ruler.letterSpacing, rulerStyle] = [font, spacing, style];
      return ruler.measureText(text).width;
    }, 20_000);
  }, 50);
}

let [measurerFor, rulerStyle] = [measurers(), ""];
document.fonts.addEventListener("loadingdone", () => ([measurerFor, rulerStyle] = [measurers(), ""]));

export const isLettered = (element: Element): element is Lettered => ["shape", "text", "arrow"].includes(element.kind);

export const fontOf = (element: Lettered) =>
  `${element.italic ? "italic " : ""}${weightOf(element)} ${element.fontSize}px ${fontStack(element.fontFamily, element.text)}`;

export const arrowLabelWidth = (arrow: Filled<"arrow">) => arrow.labelWidth || (ARROW.labelWidth * arrow.fontSize) / 14;

export function labelPoint(arrow: Filled<"arrow">): Point {
  const points = localPoints(arrow);
  if (arrow.labelAt !== null) return along(points, arrow.labelAt);
  const isMidCurve = arrow.path === "curved" && points.length % 2 === 0;
  return isMidCurve ? onCurve(curves(points)[points.length / 2 - 1]!, 0.5) : midpoint(points);
}

export function labelRoom(shape: Filled<"shape">): Box {
  const [x, y, width, height] = LABEL_ROOMS[shape.shape];
  const room = { x: x * shape.width, y: y * shape.height, width: width * shape.width, height: height * shape.height };
  return grown(room, -shape.padding);
}

/** `roughly` guesses widths from the number of characters, which is far quicker. */
function typeset(element: Lettered, limit: number, roughly = false) {
  const measure = roughly ? undefined : measurerFor(`${element.letterSpacing}px ${fontOf(element)}`);
  const widthOf = (text: string) =>
    measure ? measure(text.trimEnd()) : text.trimEnd().length * element.fontSize * 0.53;
  const lines: string[] = [];
  for (const paragraph of withValues(element).text.split("\n")) {
    if (widthOf(paragraph) <= limit) {
      lines.push(paragraph);
      continue;
    }
    const filled = [""];
    for (const word of paragraph.match(WORDS) ?? []) {
      for (const piece of widthOf(word) > limit ? word : [word]) {
        if (filled.at(-1) && widthOf(filled.at(-1) + piece) > limit) filled.push("");
        filled[filled.length - 1] += piece;
      }
    }
    for (const line of filled) lines.push(line.trimEnd());
  }
  const width = lines.reduce((widest, line) => Math.max(widest, widthOf(line)), 0);
  return { lines, width, height: lines.length * element.fontSize * element.lineHeight };
}

/** Where an element's text lies, in its own coordinates. */
export function labelOf(element: Lettered, roughly = false): Block {
  if (element.kind === "arrow") {
    const [block, [x, y]] = [typeset(element, arrowLabelWidth(element), roughly), labelPoint(element)];
    return { ...block, x: x - block.width / 2, y: y - block.height / 2, align: "center" };
  }
  const isShape = element.kind === "shape";
  const room = isShape ? labelRoom(element) : { x: 0, y: 0, width: element.width, height: element.height };
  const block = typeset(element, !isShape && element.autoSize ? Infinity : room.width, roughly);
  const x = room.x + (room.width - block.width) * SHARES[element.align];
  const y = room.y + (room.height - block.height) * (isShape ? SHARES[element.verticalAlign] : 0);
  return { x, y, width: block.width, height: block.height, lines: block.lines, align: element.align };
}

/** A stand-in for the size that the server gives to text, shown until the edit is stored. */
export function refitted(element: Element): Element {
  if (element.kind === "text") {
    const block = typeset(element, element.autoSize ? Infinity : element.width);
    return {
      ...element,
      width: element.autoSize ? Math.ceil(block.width) + 1 : element.width,
      height: Math.max(Math.ceil(block.height), element.leastHeight),
    };
  }
  if (element.kind !== "shape" || !element.text) return element;
  const [, , across, down] = LABEL_ROOMS[element.shape];
  const limit = element.autoSize ? (AUTO_SIZE.maxLabelWidth * element.fontSize) / 16 : labelRoom(element).width;
  const [block, margin] = [typeset(element, limit), 2 * element.padding];
  const height = Math.ceil((block.height + margin) / down);
  if (!element.autoSize) return height > element.height && !element.overflow ? { ...element, height } : element;
  const width = Math.max(AUTO_SIZE.minWidth, Math.ceil((block.width + margin) / across) + 1);
  return { ...element, width, height: Math.max(AUTO_SIZE.minHeight, height) };
}
