import { type Box, touches } from "./geometry";

const CELL = 512;
const MOST_CELLS = 64;
const OVERSIZED = "oversized";

/** Finds the boxes that touch a region without looking at the others. */
export class SpaceIndex {
  private readonly boxes = new Map<string, Box>();
  private readonly cells = new Map<string, Set<string>>();

  set(id: string, box: Box | undefined): void {
    const before = this.boxes.get(id);
    if (before) for (const cell of cellsOf(before, MOST_CELLS) ?? [OVERSIZED]) this.cells.get(cell)!.delete(id);
    if (!box) return void this.boxes.delete(id);
    this.boxes.set(id, box);
    for (const cell of cellsOf(box, MOST_CELLS) ?? [OVERSIZED])
      this.cells.set(cell, (this.cells.get(cell) ?? new Set<string>()).add(id));
  }

  touching(region: Box): string[] {
    const cells = cellsOf(region, this.cells.size);
    const near = cells
      ? new Set([...cells, OVERSIZED].flatMap((cell) => [...(this.cells.get(cell) ?? [])]))
      : this.boxes.keys();
    return [...near].filter((id) => touches(region, this.boxes.get(id)!));
  }
}

/** Nothing if there would be more than `most`. */
function cellsOf({ x, y, width, height }: Box, most: number): string[] | undefined {
  const cell = (at: number) => Math.floor(at / CELL);
  const [left, top, right, bottom] = [cell(x), cell(y), cell(x + width), cell(y + height)];
  if ((right - left + 1) * (bottom - top + 1) > most) return undefined;
  const cells = [];
  for (let column = left; column <= right; column++)
    for (let row = top; row <= bottom; row++) cells.push(`${column} ${row}`);
  return cells;
}
