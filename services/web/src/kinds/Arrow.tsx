import { ARROW, type ArrowFields } from "../generated/model";
import { localPoints } from "../model/geometry";
import { arrowLabelWidth, labelPoint } from "../model/lettering";
import type { Point } from "../model/records";
import { Label } from "./Label";
import { Drawing, type Mark, polyline, stroked, trace } from "./marks";
import type { ViewProps } from "./view";

export function Arrow({ element, editor }: ViewProps<"arrow">) {
  const [left, top] = labelPoint(element);
  const plate = {
    position: "absolute",
    left,
    top,
    translate: "-50% -50%",
    width: "max-content",
    minWidth: editor ? 24 : undefined,
    maxWidth: arrowLabelWidth(element),
    textAlign: "center",
    background: "var(--paper)",
    boxShadow: `0 0 0 ${ARROW.labelPadding}px var(--paper)`,
  } as const;
  return (
    <>
      <Drawing marks={arrowMarks(element)} />
      <Label element={element} editor={editor} style={plate} />
    </>
  );
}

export function arrowMarks(arrow: ArrowFields): Mark[] {
  const points = localPoints(arrow);
  const heads = [
    headData(arrow, arrow.startHead, points[1], points[0]!),
    headData(arrow, arrow.endHead, points.at(-2), points.at(-1)!),
  ];
  return [
    stroked(arrow, trace(arrow.path, points)),
    ...heads
      .filter(Boolean)
      .map((data) => ({ ...stroked(arrow, data, data.endsWith("Z") ? arrow.stroke : "none"), dashes: [] })),
  ];
}

function headData(arrow: ArrowFields, head: ArrowFields["endHead"], previous: Point | undefined, tip: Point): string {
  if (head === "none" || !previous) return "";
  const angle = Math.atan2(tip[1] - previous[1], tip[0] - previous[0]);
  const length = ARROW.headLength + ARROW.headPerWidth * arrow.strokeWidth;
  const back = (turn: number, by: number, from = tip): Point => [
    from[0] - Math.cos(angle + turn) * by,
    from[1] - Math.sin(angle + turn) * by,
  ];
  const bar = (turn: number, centre: Point) =>
    polyline([back(turn, length / 2, centre), back(turn, -length / 2, centre)]);
  const r = length / 3;
  if (head === "dot") return `M${tip[0] - r} ${tip[1]}a${r} ${r} 0 0 1 ${2 * r} 0a${r} ${r} 0 0 1 ${-2 * r} 0Z`;
  if (head === "bar") return bar(Math.PI / 2, tip);
  if (head === "cross") return bar(Math.PI / 4, back(0, length / 2)) + bar(-Math.PI / 4, back(0, length / 2));
  return (
    polyline([back(ARROW.headSpread, length), tip, back(-ARROW.headSpread, length)]) + (head === "triangle" ? "Z" : "")
  );
}
