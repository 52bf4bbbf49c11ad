import { DASHES, type LineFields } from "../generated/model";
import { curves } from "../model/geometry";
import { isClear } from "../model/hits";
import type { Point } from "../model/records";

/** An SVG path in an element's own coordinates. Its view and the overview draw the same ones. */
export interface Mark {
  data: string;
  fill: string;
  stroke: string;
  width: number;
  dashes: number[];
}

type Stroked = Pick<LineFields, "stroke" | "strokeWidth" | "strokeStyle">;

export const paint = (color: string) => (isClear(color) ? "none" : color);

export const polyline = (points: readonly (readonly number[])[]) => `M${points.map(([x, y]) => `${x} ${y}`).join("L")}`;

/** A straight path, or a curve, through the points. */
export function trace(path: string, points: Point[]): string {
  if (path !== "curved") return polyline(points);
  return (
    polyline(points.slice(0, 1)) +
    curves(points)
      .map(([, ...rest]) => `C${rest.flat().join(" ")}`)
      .join("")
  );
}

export const stroked = (element: Stroked, data: string, fill = "none"): Mark => ({
  data,
  fill: paint(fill),
  stroke: element.strokeWidth ? paint(element.stroke) : "none",
  width: element.strokeWidth,
  dashes: DASHES[element.strokeStyle].map((dash) => dash * element.strokeWidth),
});

export const filled = (data: string, fill: string): Mark => ({
  data,
  fill: paint(fill),
  stroke: "none",
  width: 0,
  dashes: [],
});

/** `clip` is a CSS clip path for the marks that have no fill. */
export const Drawing = ({ marks, clip }: { marks: Mark[]; clip?: string }) => (
  <svg className="drawing" aria-hidden>
    {marks.map(({ data, fill, stroke, width, dashes }, index) => (
      <path
        key={index}
        d={data}
        style={clip && fill === "none" ? { clipPath: clip } : undefined}
        fill={fill}
        stroke={stroke}
        strokeWidth={width}
        strokeDasharray={dashes.join(" ") || undefined}
      />
    ))}
  </svg>
);
