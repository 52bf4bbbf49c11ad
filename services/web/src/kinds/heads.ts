import type { Options } from "roughjs/bin/core";
import { ARROW, type ArrowFields, HEADS, SKETCH_HEADS } from "../generated/model";
import { between, curves, distance, onCurve } from "../model/geometry";
import type { Point } from "../model/records";
import { type Mark, polyline, stroked } from "./marks";
import { sketchedLine } from "./sketch";

type Name = ArrowFields["endHead"];
type Head = { size: number; lines: readonly (readonly (readonly number[])[])[]; solid: boolean; hollow: number };

const BY_HAND: Partial<Record<Name, Head>> = SKETCH_HEADS;

/** The head at the first of the points, and where the shaft starts. */
export function headMarks(arrow: ArrowFields, name: Name, points: Point[], hand?: Options): [Mark[], Point] {
  const [tip, next = tip] = points as [Point, Point?];
  if (name === "none" || points.length < 2) return [[], tip];
  const head: Head = (hand && BY_HAND[name]) ?? HEADS[name];
  const length = hand
    ? Math.min(head.size, distance(tip, next) / (/diamond/i.test(name) ? 4 : 2))
    : ARROW.headLength + ARROW.headPerWidth * arrow.strokeWidth;
  const [dx, dy] = between(tip, hand && arrow.path === "curved" ? onCurve(curves(points.slice(0, 3))[0]!, 0.3) : next);
  const angle = dx || dy ? Math.atan2(dy, dx) : Math.PI;
  const [cos, sin] = [length * Math.cos(angle), length * Math.sin(angle)];
  const place = ([back = 0, across = 0]: readonly number[]): Point => [
    tip[0] + back * cos - across * sin,
    tip[1] + back * sin + across * cos,
  ];
  const marks = head.lines.map((line) => {
    const corners = line.map(place);
    const isOpen = distance(corners[0]!, corners.at(-1)!) > 0;
    const [byHand] =
      hand && isOpen ? sketchedLine("straight", corners, { ...hand, roughness: Math.min(1, hand.roughness!) }) : [];
    return { ...stroked(arrow, byHand?.data ?? polyline(corners), head.solid ? arrow.stroke : "none"), dashes: [] };
  });
  return [marks, place([head.hollow])];
}
