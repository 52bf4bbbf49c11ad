import { HOLES, OUTLINES, type ShapeFields } from "../generated/model";

export type Corners = readonly (readonly [number, number])[];

/** A shape's corners on the unit square. */
export function cornersOf({ shape, sides, innerRadius, vertices, width, height }: ShapeFields): Corners {
  if (shape === "capsule") return capsule(Math.max(width, 1), Math.max(height, 1));
  if (shape === "star") return around(Array.from({ length: 2 * sides }, (_, at) => (at % 2 ? innerRadius : 1)));
  if (shape === "polygon") return vertices.length >= 3 ? vertices : around(Array.from({ length: sides }, () => 1));
  return OUTLINES[shape];
}

export const holeOf = ({ shape }: ShapeFields) => (HOLES as Record<string, Corners | undefined>)[shape];

/** Its ends are half circles at any size. */
function capsule(width: number, height: number): Corners {
  const [across, down] = [Math.min(1, height / width) / 2, Math.min(1, width / height) / 2];
  return Array.from({ length: 76 }, (_, at) => {
    const quarter = Math.floor(at / 19);
    const angle = ((quarter + (at % 19) / 18) * Math.PI) / 2;
    const [x, y] = [quarter % 3 ? across : 1 - across, quarter < 2 ? 1 - down : down];
    return [x + across * Math.cos(angle), y + down * Math.sin(angle)];
  });
}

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
