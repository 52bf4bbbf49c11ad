import type { Box } from "./geometry";
import type { Point } from "./records";

export const GRID = 20;

/** A line on the page that shows what was snapped to. A `gap` is one of several that are equal. */
export interface Guide {
  from: Point;
  to: Point;
  gap?: boolean;
}

export interface Magnets {
  boxes: Box[];
  /** How far they pull, in page units. */
  reach: number;
  grid: boolean;
}

type Axis = 0 | 1;

const start = (box: Box, axis: Axis) => (axis ? box.y : box.x);
const end = (box: Box, axis: Axis) => (axis ? box.y + box.height : box.x + box.width);
const stops = (box: Box, axis: Axis) => [start(box, axis), (start(box, axis) + end(box, axis)) / 2, end(box, axis)];
const across = (axis: Axis) => (1 - axis) as Axis;
const pointAt = (axis: Axis, along: number, other: number): Point => (axis ? [other, along] : [along, other]);
const isSame = (a: number, b: number) => Math.abs(a - b) < 0.05;

/** How far to shift a box so that it lines up with another, is evenly spaced or lies on the grid, and why. */
export function snap(box: Box, magnets: Magnets, axes: Axis[] = [0, 1]): { by: Point; guides: Guide[] } {
  const by = ([0, 1] as const).map((axis) => (axes.includes(axis) ? pull(box, magnets, axis) : 0)) as Point;
  const placed = { ...box, x: box.x + by[0], y: box.y + by[1] };
  return { by, guides: axes.flatMap((axis) => guidesFor(placed, magnets.boxes, axis)) };
}

function pull(box: Box, { boxes, reach, grid }: Magnets, axis: Axis): number {
  const own = stops(box, axis);
  const shifts = [
    ...boxes.flatMap((other) => stops(other, axis).flatMap((stop) => own.map((at) => stop - at))),
    ...spacings(box, boxes, axis).map(({ shift }) => shift),
  ];
  const least = shifts.reduce((best, shift) => (Math.abs(shift) < Math.abs(best) ? shift : best), Infinity);
  if (Math.abs(least) <= reach) return least;
  return grid ? Math.round(own[0]! / GRID) * GRID - own[0]! : 0;
}

/** The shifts that would make two neighbouring gaps in the box's row equal, each with the three boxes in order. */
function spacings(box: Box, boxes: Box[], axis: Axis): { shift: number; row: Box[] }[] {
  if (!box.width && !box.height) return [];
  const side = across(axis);
  const row = boxes.filter((other) => start(other, side) < end(box, side) && start(box, side) < end(other, side));
  const before = (next: Box) =>
    row.filter((other) => end(other, axis) < start(next, axis)).sort((a, b) => end(b, axis) - end(a, axis))[0];
  const after = (last: Box) =>
    row.filter((other) => start(other, axis) > end(last, axis)).sort((a, b) => start(a, axis) - start(b, axis))[0];
  const gap = (a: Box, b: Box) => start(b, axis) - end(a, axis);
  const [left, right] = [before(box), after(box)];
  const [farLeft, farRight] = [left && before(left), right && after(right)];
  return [
    left && right && { shift: (gap(box, right) - gap(left, box)) / 2, row: [left, box, right] },
    left && farLeft && { shift: gap(farLeft, left) - gap(left, box), row: [farLeft, left, box] },
    right && farRight && { shift: gap(box, right) - gap(right, farRight), row: [box, right, farRight] },
  ].filter((spacing) => spacing !== undefined);
}

function guidesFor(box: Box, boxes: Box[], axis: Axis): Guide[] {
  const side = across(axis);
  const lines = [...new Set(stops(box, axis))].flatMap((at) => {
    const met = boxes.filter((other) => stops(other, axis).some((stop) => isSame(stop, at)));
    const extent = [box, ...met].flatMap((each) => [start(each, side), end(each, side)]);
    return met.length
      ? { from: pointAt(axis, at, Math.min(...extent)), to: pointAt(axis, at, Math.max(...extent)) }
      : [];
  });
  const middle = stops(box, side)[1]!;
  const gaps = spacings(box, boxes, axis)
    .filter(({ shift }) => isSame(shift, 0))
    .flatMap(({ row }) =>
      [0, 1].map((index) => ({
        from: pointAt(axis, end(row[index]!, axis), middle),
        to: pointAt(axis, start(row[index + 1]!, axis), middle),
        gap: true,
      })),
    );
  return [...lines, ...gaps];
}
