import { getStroke } from "perfect-freehand";
import { FREEHAND, type FreehandFields, SKETCH } from "../generated/model";
import { localPoints } from "../model/geometry";
import { isClear } from "../model/hits";
import { Drawing, type Mark, filled, polyline } from "./marks";
import { handOf, isSketched, sketchedPolygon } from "./sketch";
import type { ViewProps } from "./view";

const LOOSE = {
  thinning: SKETCH.penThinning,
  streamline: SKETCH.penStreamline,
  easing: (pressure: number) => Math.sin((pressure * Math.PI) / 2),
};

export const Freehand = ({ element }: ViewProps<"freehand">) => <Drawing marks={freehandMarks(element)} />;

export function freehandMarks(element: FreehandFields): Mark[] {
  const { pressures, strokeWidth, fill } = element;
  const points = localPoints(element);
  const isPressed = pressures.length === points.length;
  const outline = getStroke(isPressed ? points.map((point, index) => [...point, pressures[index]!]) : points, {
    ...FREEHAND,
    ...(element.seed ? LOOSE : {}),
    size: strokeWidth * FREEHAND.sizePerWidth,
    simulatePressure: !isPressed,
    last: true,
  });
  const ink = filled(`${polyline(outline)}Z`, element.stroke);
  if (isClear(fill)) return [ink];
  if (element.fillStyle === "solid" || !isSketched(element)) return [filled(polyline(points), fill), ink];
  const hand = handOf({ ...element, roughness: 1, strokeWidth: strokeWidth / SKETCH.penWidth }, false, points);
  return [sketchedPolygon(points, hand)[0]!, ink];
}
