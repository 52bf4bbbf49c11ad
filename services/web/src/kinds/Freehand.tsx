import { getStroke } from "perfect-freehand";
import { FREEHAND } from "../generated/model";
import { localPoints } from "../model/geometry";
import { Drawing, paint, polyline } from "./marks";
import type { ViewProps } from "./view";

export function Freehand({ element }: ViewProps<"freehand">) {
  const points = localPoints(element);
  const outline = getStroke(points, { ...FREEHAND, size: element.strokeWidth * FREEHAND.sizePerWidth, last: true });
  return (
    <Drawing>
      <path d={`${polyline(outline)}Z`} fill={paint(element.stroke)} />
      <path className="hit" d={polyline(points)} />
    </Drawing>
  );
}
