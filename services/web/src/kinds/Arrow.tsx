import { ARROW, type ArrowFields } from "../generated/model";
import { localPoints, midpoint } from "../model/geometry";
import type { Point } from "../model/records";
import { Label } from "./Label";
import { Drawing, Stroke, paint, polyline, trace } from "./marks";
import type { ViewProps } from "./view";

export function Arrow({ element, editor }: ViewProps<"arrow">) {
  const points = localPoints(element);
  const [left, top] = midpoint(points);
  const plate = {
    position: "absolute",
    left,
    top,
    translate: "-50% -50%",
    width: "max-content",
    minWidth: editor ? 24 : undefined,
    maxWidth: (ARROW.labelWidth * element.fontSize) / 14,
    textAlign: "center",
    background: "var(--paper)",
    boxShadow: `0 0 0 ${ARROW.labelPadding}px var(--paper)`,
  } as const;
  return (
    <>
      <Drawing>
        <Stroke element={element} data={trace(element.path, points)} />
        <Head arrow={element} head={element.startHead} previous={points[1]} tip={points[0]!} />
        <Head arrow={element} head={element.endHead} previous={points.at(-2)} tip={points.at(-1)!} />
      </Drawing>
      <Label element={element} editor={editor} style={plate} />
    </>
  );
}

interface HeadProps {
  arrow: ArrowFields;
  head: ArrowFields["endHead"];
  previous: Point | undefined;
  tip: Point;
}

function Head({ arrow, head, previous, tip }: HeadProps) {
  if (head === "none" || !previous) return null;
  const angle = Math.atan2(tip[1] - previous[1], tip[0] - previous[0]);
  const length = ARROW.headLength + ARROW.headPerWidth * arrow.strokeWidth;
  const back = (turn: number, by: number) => [
    tip[0] - Math.cos(angle + turn) * by,
    tip[1] - Math.sin(angle + turn) * by,
  ];
  const stroke = { stroke: paint(arrow.stroke), strokeWidth: arrow.strokeWidth };
  if (head === "dot") return <circle cx={tip[0]} cy={tip[1]} r={length / 3} fill={stroke.stroke} {...stroke} />;
  if (head === "bar")
    return <path d={polyline([back(Math.PI / 2, length / 2), back(-Math.PI / 2, length / 2)])} {...stroke} />;
  const wings = polyline([back(ARROW.headSpread, length), tip, back(-ARROW.headSpread, length)]);
  return head === "triangle" ? (
    <path d={`${wings}Z`} fill={stroke.stroke} {...stroke} />
  ) : (
    <path d={wings} fill="none" {...stroke} />
  );
}
