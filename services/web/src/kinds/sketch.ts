import type { Drawable, Options } from "roughjs/bin/core";
import { RoughGenerator } from "roughjs/bin/generator";
import { type LineFields, SKETCH, type ShapeFields } from "../generated/model";
import { between, distance, plus } from "../model/geometry";
import { isClear } from "../model/hits";
import type { Point } from "../model/records";
import { type Mark, filled, paint } from "./marks";

/* Outlines and fills as Excalidraw draws them. The server's canvas/sketch gives the same strokes for a seed. */

type Sketched = Pick<LineFields, "width" | "height" | "seed" | "stroke" | "strokeWidth" | "fill"> &
  Partial<Pick<LineFields, "roughness" | "fillStyle" | "strokeStyle" | "points">>;

const rough = new RoughGenerator();

export const isSketched = ({ seed, roughness, fillStyle = "solid", width, height }: Sketched) =>
  Boolean(seed || roughness || fillStyle !== "solid") && width + height <= SKETCH.largest;

/** Small things are drawn more carefully. */
export function handOf(element: Sketched, isRound = false, outline: Point[] = []): Options {
  const { width, height, strokeWidth, roughness: asked = 0, strokeStyle = "solid" } = element;
  const [shorter, longer] = [Math.min(width, height), Math.max(width, height)];
  const isLarge = (longer >= 50 && (shorter >= 20 || "points" in element)) || (isRound && shorter >= 15);
  const length = outline.reduce((sum, point, index) => sum + distance(point, outline[index - 1] ?? point), 0);
  const dashes = strokeStyle === "dashed" ? [8, 8 + strokeWidth] : [1.5, 6 + strokeWidth];
  const isDashed = strokeStyle !== "solid" && strokeWidth > 0;
  return {
    seed: element.seed || 1,
    roughness: isLarge ? asked : Math.min(2.5, asked / (longer < 10 ? 3 : 2)),
    preserveVertices: asked < 2,
    disableMultiStroke: strokeStyle !== "solid",
    stroke: strokeWidth ? paint(element.stroke) : "none",
    strokeWidth: strokeWidth + (isDashed ? 0.5 : 0),
    strokeLineDash: isDashed ? dashes : [],
    fill: isClear(element.fill) ? undefined : element.fill,
    fillStyle: element.fillStyle ?? "solid",
    fillWeight: (strokeWidth || 1) / 2,
    hachureGap: Math.max(2, Math.ceil(4 * (strokeWidth || 1)), Math.ceil(length / SKETCH.mostHatches)),
    curveFitting: 1,
  };
}

function marksOf({ sets, options }: Drawable): Mark[] {
  const { fill = "none", stroke, strokeWidth, fillWeight, strokeLineDash = [] } = options;
  return sets.map((set) => {
    const data = rough.opsToPath(set, 2);
    if (set.type === "fillPath") return filled(data, fill);
    return set.type === "fillSketch"
      ? { data, fill: "none", stroke: fill, width: fillWeight, dashes: [] }
      : { data, fill: "none", stroke, width: strokeWidth, dashes: strokeLineDash };
  });
}

/** Rough.js turns the points in place while it hatches. */
export const sketchedPolygon = (points: Point[], hand: Options) =>
  marksOf(rough.polygon(structuredClone(points), hand));

const contour = (data: string, hand: Options) => marksOf(rough.path(data, { ...hand, preserveVertices: true }));

const KEPT_SHAPES = 1000;
const kept = new Map<string, Mark[]>();

/** `outline` is in the shape's own coordinates. A drag draws it at every frame, and only its place has changed. */
export function sketchedShape(element: ShapeFields, outline: Point[]): Mark[] {
  const key = JSON.stringify([element.shape, element.radius, element.roughness, handOf(element), outline]);
  if (kept.size >= KEPT_SHAPES && !kept.has(key)) kept.clear();
  if (!kept.has(key)) kept.set(key, drawShape(element, outline));
  return kept.get(key)!;
}

function drawShape(element: ShapeFields, outline: Point[]): Mark[] {
  const { shape, width, height, radius } = element;
  const isRound = (shape === "rectangle" || shape === "diamond") && radius > 0;
  const hand = handOf(element, isRound, outline);
  if (shape === "ellipse") return marksOf(rough.ellipse(width / 2, height / 2, width, height, hand));
  if (!isRound) return sketchedPolygon(outline, hand);
  const r = Math.min(radius, width / 4, height / 4);
  const [across, down] = [Math.min(radius, width / 8), Math.min(radius, height / 8)];
  const steps = outline.map((corner, side): Point => {
    const [dx, dy] = between(corner, outline[(side + 1) % 4]!).map(Math.sign) as Point;
    return shape === "rectangle" ? [dx * r, dy * r] : [dx * across, dy * down];
  });
  const sides = steps.map((step, side) => {
    const corner = outline[(side + 1) % 4]!;
    const bend = shape === "rectangle" ? `Q${corner}` : `C${corner} ${corner}`;
    return `L${between(step, corner)}${bend} ${plus(corner, steps[(side + 1) % 4]!)}`;
  });
  return contour(`M${plus(outline[0]!, steps[0]!)}${sides.join("")}`, hand);
}

export function sketchedLine(path: string, points: Point[], hand: Options): Mark[] {
  if (path === "elbow") return contour(roundElbows(points), hand);
  if (path === "curved") return marksOf(rough.curve(structuredClone(points), hand));
  return hand.fill && points.length > 2 ? sketchedPolygon(points, hand) : marksOf(rough.linearPath(points, hand));
}

function roundElbows(points: Point[]): string {
  const corners = points.slice(1, -1).map((corner, index) => {
    const [before, after] = [points[index]!, points[index + 2]!];
    const radius = Math.min(SKETCH.elbowRadius, distance(corner, before) / 2, distance(corner, after) / 2);
    const towards = (other: Point) =>
      plus(corner, between(corner, other).map((side) => (side * radius) / distance(corner, other)) as Point);
    return radius ? `L${towards(before)}Q${corner} ${towards(after)}` : "";
  });
  return `M${points[0]}${corners.join("")}L${points.at(-1)}`;
}
