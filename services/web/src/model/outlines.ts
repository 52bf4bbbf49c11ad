import { HOLES, OUTLINES, type ShapeFields } from "../generated/model";

export type Corners = readonly (readonly [number, number])[];

/** A shape's corners on the unit square. */
export function cornersOf({ shape, sides, innerRadius, vertices }: ShapeFields): Corners {
  if (shape === "star") return around(Array.from({ length: 2 * sides }, (_, at) => (at % 2 ? innerRadius : 1)));
  if (shape === "polygon") return vertices.length >= 3 ? vertices : around(Array.from({ length: sides }, () => 1));
  return OUTLINES[shape];
}

export const holeOf = ({ shape }: ShapeFields) => (HOLES as Record<string, Corners | undefined>)[shape];

/** Corners at even angles from the top, stretched to fill the square. */
function around(radii: number[]): Corners {
  const step = (2 * Math.PI) / radii.length;
  const [xs, ys] = [Math.sin, (angle: number) => -Math.cos(angle)].map((part) => {
    const values = radii.map((radius, at) => radius * part(at * step));
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return values.map((value) => (value - least) / (most - least));
  });
  return xs!.map((x, at) => [x, ys![at]!]);
}
