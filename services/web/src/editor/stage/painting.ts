import { ARROW } from "../../generated/model";
import { arrowMarks } from "../../kinds/Arrow";
import { freehandMarks } from "../../kinds/Freehand";
import { lineMarks } from "../../kinds/Line";
import { shapeMarks } from "../../kinds/Shape";
import { type Mark, filled } from "../../kinds/marks";
import { isSketched } from "../../kinds/sketch";
import { cropOf } from "../../model/cropping";
import { hasEffects } from "../../model/effects";
import { isFitted } from "../../model/fitting";
import { absolutePoints } from "../../model/geometry";
import { isClear } from "../../model/hits";
import { type Block, type Lettered, fontOf, isLettered, labelOf } from "../../model/lettering";
import type { Element } from "../../model/records";
import { remembered } from "../../ui/remembered";
import type { Images } from "./Images";

export interface Easel {
  /** Device pixels for each page unit. */
  scale: number;
  paper: string;
  photoFilter: string;
  /** Set once letters are painted, which a font that loads later makes out of date. */
  hasLetters?: boolean;
  images: Images;
}

/** Letters smaller than this many pixels cannot be read, and are drawn as bars. */
const LEGIBLE = 4;
/** In pixels. A corner that is no rounder, or an element that is no larger, shows no detail. */
const [SHARP, SPECK] = [1, 4];
/** At a greater scale than this, what is so small was drawn so, as a dot is, and keeps its form. */
const AFAR = 0.2;
const ANCHORS = { left: 0, center: 0.5, right: 1 };

const MARKS = { shape: shapeMarks, arrow: arrowMarks, line: lineMarks, freehand: freehandMarks };
const traced = new WeakMap<Element, { mark: Mark; path: Path2D }[]>();
/** A path takes longer to make than to paint, and outlasts a move, a new style or a copy. */
const pathOf = remembered((data) => new Path2D(data), 20_000);

export function isPaintable(element: Element): boolean {
  const isPlain = element.kind === "image" ? !isFitted(element) : element.kind in MARKS || element.kind === "text";
  return isPlain && !hasEffects(element);
}

/** A crowd may hold a thousand tables, which from far enough need no nodes. */
export const isPaintedAt = (element: Element, scale: number) =>
  isPaintable(element) || (element.kind === "table" && !element.rotation && isSpeck(element, scale));

function marksOf(element: Element): Mark[] {
  if (element.kind === "text")
    return isClear(element.fill) ? [] : [filled(`M0 0H${element.width}V${element.height}H0Z`, element.fill)];
  return (MARKS as Record<string, (element: never) => Mark[]>)[element.kind]?.(element as never) ?? [];
}

/** Paint an element as its view shows it. The context is in page coordinates. */
export function paintElement(pen: CanvasRenderingContext2D, element: Element, easel: Easel): void {
  const { x, y, width, height, rotation } = element;
  const { scale = 1 } = element as { scale?: number };
  if (!rotation && scale === 1 && paintPlainly(pen, element, easel)) return;
  pen.save();
  pen.globalAlpha = element.opacity;
  if (rotation || scale !== 1) {
    pen.translate(x + width / 2, y + height / 2);
    pen.scale(scale, scale);
    pen.rotate((rotation * Math.PI) / 180);
    pen.translate(-width / 2, -height / 2);
  } else pen.translate(x, y);

  if (!traced.has(element))
    traced.set(
      element,
      marksOf(element).map((mark) => ({ mark, path: pathOf(mark.data) })),
    );
  for (const { mark, path } of traced.get(element)!) {
    if (mark.fill !== "none") {
      pen.fillStyle = mark.fill;
      pen.fill(path);
    }
    if (mark.stroke !== "none") {
      [pen.strokeStyle, pen.lineWidth] = [mark.stroke, mark.width];
      pen.setLineDash(mark.dashes);
      pen.stroke(path);
    }
  }
  const image = element.kind === "image" && easel.images.get(element.src);
  if (image) {
    const [left, top, across, down] = cropOf(element);
    pen.beginPath();
    pen.rect(0, 0, width, height);
    pen.clip();
    pen.filter = easel.photoFilter;
    pen.drawImage(image, (-left * width) / across, (-top * height) / down, width / across, height / down);
  }
  if (isLettered(element)) paintLabel(pen, element, easel);
  pen.restore();
}

/** Whether it is too small to show more than its colours. */
const isSpeck = ({ width, height }: Element, scale: number) =>
  scale <= AFAR && Math.max(width, height) * scale <= SPECK;

/** Most of a crowd that is seen from afar needs no path, and no state to be saved. Gives whether this was such. */
function paintPlainly(pen: CanvasRenderingContext2D, element: Element, easel: Easel): boolean {
  const { x, y, width, height, fill, stroke } = element;
  const isSmall = isSpeck(element, easel.scale);
  const isSquared = element.kind === "shape" && element.shape === "rectangle" && element.radius * easel.scale <= SHARP;
  const isBox =
    element.kind === "text" ||
    element.kind === "table" ||
    (element.kind === "shape" && (isSmall || isSquared) && element.strokeStyle === "solid" && !isSketched(element));
  const isThread = "points" in element && isSmall && element.points.length > 1 && isClear(fill);
  if (!isBox && !isThread) return false;
  pen.globalAlpha = element.opacity;
  if (!isClear(fill)) {
    pen.fillStyle = fill;
    pen.fillRect(x, y, width, height);
  }
  if (element.kind !== "text" && "strokeWidth" in element && element.strokeWidth && !isClear(stroke)) {
    pen.strokeStyle = stroke;
    pen.lineWidth = element.strokeWidth;
    if ("points" in element) {
      pen.beginPath();
      for (const point of absolutePoints(element)) pen.lineTo(point[0], point[1]);
      pen.stroke();
    } else pen.strokeRect(x, y, width, height);
  }
  if (isLettered(element)) paintLabel(pen, element, easel, x, y);
  pen.globalAlpha = 1;
  return true;
}

/** `left` and `top` are where the element's corner lies for the pen. */
function paintLabel(pen: CanvasRenderingContext2D, element: Lettered, easel: Easel, left = 0, top = 0): void {
  if (!element.text || isClear(element.color)) return;
  const isTiny = element.fontSize * easel.scale < LEGIBLE;
  const block = labelOf(element, isTiny);
  block.x += left;
  block.y += top;
  const pitch = element.fontSize * element.lineHeight;
  if (element.kind === "arrow" && !isClear(easel.paper)) {
    const margin = ARROW.labelPadding;
    pen.fillStyle = easel.paper;
    pen.fillRect(block.x - margin, block.y - margin, block.width + 2 * margin, block.height + 2 * margin);
  }
  pen.fillStyle = element.color;
  if (isTiny) return paintBars(pen, block, pitch);
  easel.hasLetters = true;
  [pen.font, pen.textAlign, pen.textRendering] = [fontOf(element), block.align, "geometricPrecision"];
  pen.letterSpacing = `${element.letterSpacing}px`;
  const { fontBoundingBoxAscent: above, fontBoundingBoxDescent: below } = pen.measureText("");
  const [x, baseline] = [block.x + block.width * ANCHORS[block.align], block.y + (pitch + above - below) / 2];
  block.lines.forEach((line, index) => pen.fillText(line, x, baseline + index * pitch));
}

function paintBars(pen: CanvasRenderingContext2D, { x, y, width, lines, align }: Block, pitch: number): void {
  const longest = lines.reduce((most, line) => Math.max(most, line.length), 1);
  pen.globalAlpha *= 0.4;
  lines.forEach((line, index) => {
    const length = (width * line.length) / longest;
    pen.fillRect(x + (width - length) * ANCHORS[align], y + (index + 0.28) * pitch, length, pitch / 2);
  });
}
