import { getStroke } from "perfect-freehand";
import { FREEHAND, type FreehandFields } from "../generated/model";
import { localPoints } from "../model/geometry";
import { Drawing, type Mark, filled, polyline } from "./marks";
import type { ViewProps } from "./view";

export const Freehand = ({ element }: ViewProps<"freehand">) => <Drawing marks={freehandMarks(element)} />;

export function freehandMarks(element: FreehandFields): Mark[] {
  const size = element.strokeWidth * FREEHAND.sizePerWidth;
  return [filled(`${polyline(getStroke(localPoints(element), { ...FREEHAND, size, last: true }))}Z`, element.stroke)];
}
