import type { ShapeFields } from "../generated/model";
import { labelRoom } from "../model/lettering";
import { cornersOf, holeOf } from "../model/outlines";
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
  const [outline, hole] = [cornersOf(shape), holeOf(shape)];
  // A hand cuts in to draw a hole.
  const corners = hole ? [...outline, outline[0]!, ...hole, hole[0]!] : outline;
  return sketchedShape(
    shape,
    corners.map(([x, y]) => [x * shape.width, y * shape.height]),
  );
}

function contour(element: ShapeFields): string {
  const { shape, width, height, radius } = element;
  if (shape === "ellipse") {
    const arc = `A${width / 2} ${height / 2} 0 0 1`;
    return `M0 ${height / 2}${arc} ${width} ${height / 2}${arc} 0 ${height / 2}Z`;
  }
  if (shape !== "rectangle") {
    const loops = [cornersOf(element), holeOf(element)].filter((loop) => loop !== undefined);
    return loops.map((loop) => `${polyline(loop.map(([x, y]) => [x * width, y * height]))}Z`).join("");
  }
  const r = Math.min(radius, width / 2, height / 2);
  const arc = `A${r} ${r} 0 0 1`;
  return `M${r} 0H${width - r}${arc} ${width} ${r}V${height - r}${arc} ${width - r} ${height}H${r}${arc} 0 ${height - r}V${r}${arc} ${r} 0Z`;
}
