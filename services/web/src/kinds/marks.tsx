import type { ReactNode } from "react";
import { DASHES, type LineFields } from "../generated/model";
import type { Point } from "../model/records";

type Stroked = Pick<LineFields, "stroke" | "strokeWidth" | "strokeStyle">;

export const paint = (color: string) => (color.toLowerCase() === "transparent" ? "none" : color);

export const polyline = (points: readonly (readonly number[])[]) => `M${points.map(([x, y]) => `${x} ${y}`).join("L")}`;

/** A straight path, or a Catmull-Rom curve, through the points. */
export function trace(path: LineFields["path"], points: Point[]): string {
  if (path !== "curved") return polyline(points);
  const at = (index: number) => points[Math.max(0, Math.min(points.length - 1, index))]!;
  const curves = points.slice(1).map((c, index) => {
    const [a, b, d] = [at(index - 1), at(index), at(index + 2)];
    const first = `${b[0] + (c[0] - a[0]) / 6} ${b[1] + (c[1] - a[1]) / 6}`;
    return `C${first} ${c[0] - (d[0] - b[0]) / 6} ${c[1] - (d[1] - b[1]) / 6} ${c[0]} ${c[1]}`;
  });
  return polyline(points.slice(0, 1)) + curves.join("");
}

/** Vector marks in the element's own coordinates. */
export const Drawing = ({ children }: { children: ReactNode }) => <svg className="drawing">{children}</svg>;

/** A path in the element's stroke, with a wider unseen one that makes it easy to hit. */
export function Stroke({ element, data, fill = "none" }: { element: Stroked; data: string; fill?: string }) {
  const dashes = DASHES[element.strokeStyle].map((dash) => dash * element.strokeWidth).join(" ");
  return (
    <>
      <path
        d={data}
        fill={paint(fill)}
        stroke={paint(element.stroke)}
        strokeWidth={element.strokeWidth}
        strokeDasharray={dashes || undefined}
      />
      <path className="hit" d={data} />
    </>
  );
}
