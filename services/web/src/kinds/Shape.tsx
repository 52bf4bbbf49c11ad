import { OUTLINES, type ShapeFields } from "../generated/model";
import { labelRoom } from "../model/lettering";
import { Label } from "./Label";
import { Drawing, type Mark, polyline, stroked } from "./marks";
import { isSketched, sketchedShape } from "./sketch";
import type { ViewProps } from "./view";

const PLACE = { top: "flex-start", middle: "center", bottom: "flex-end" };

export function Shape({ element, editor }: ViewProps<"shape">) {
  const { x, y, width, height } = labelRoom(element);
  const room = {
    left: x,
    top: y,
    width: Math.max(0, width),
    height: Math.max(0, height),
    justifyContent: PLACE[element.verticalAlign],
  };
  return (
    <>
      <Drawing marks={shapeMarks(element)} />
      {(element.text || editor) && (
        <div className="label-room" style={room}>
          <Label element={element} editor={editor} style={{ textAlign: element.align }} />
        </div>
      )}
    </>
  );
}

export function shapeMarks(shape: ShapeFields): Mark[] {
  if (!isSketched(shape)) return [stroked(shape, contour(shape), shape.fill)];
  return sketchedShape(
    shape,
    OUTLINES[shape.shape].map(([x, y]) => [x * shape.width, y * shape.height]),
  );
}

function contour({ shape, width, height, radius }: ShapeFields): string {
  if (shape === "ellipse") {
    const arc = `A${width / 2} ${height / 2} 0 0 1`;
    return `M0 ${height / 2}${arc} ${width} ${height / 2}${arc} 0 ${height / 2}Z`;
  }
  if (shape !== "rectangle") return `${polyline(OUTLINES[shape].map(([x, y]) => [x * width, y * height]))}Z`;
  const r = Math.min(radius, width / 2, height / 2);
  const arc = `A${r} ${r} 0 0 1`;
  return `M${r} 0H${width - r}${arc} ${width} ${r}V${height - r}${arc} ${width - r} ${height}H${r}${arc} 0 ${height - r}V${r}${arc} ${r} 0Z`;
}
