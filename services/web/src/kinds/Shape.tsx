import { LABEL_ROOMS, OUTLINES, type ShapeFields } from "../generated/model";
import { Label } from "./Label";
import { Drawing, Stroke, polyline } from "./marks";
import type { ViewProps } from "./view";

const PLACE = { top: "flex-start", middle: "center", bottom: "flex-end" };

export function Shape({ element, editor }: ViewProps<"shape">) {
  const [x, y, width, height] = LABEL_ROOMS[element.shape];
  const room = {
    left: x * element.width + element.padding,
    top: y * element.height + element.padding,
    width: Math.max(0, width * element.width - 2 * element.padding),
    height: Math.max(0, height * element.height - 2 * element.padding),
    justifyContent: PLACE[element.verticalAlign],
  };
  return (
    <>
      <Drawing>
        <Stroke element={element} data={contour(element)} fill={element.fill} />
      </Drawing>
      {(element.text || editor) && (
        <div className="label-room" style={room}>
          <Label element={element} editor={editor} style={{ textAlign: element.align }} />
        </div>
      )}
    </>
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
