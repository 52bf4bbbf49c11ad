import { type Box, touches } from "./geometry";

const CELL = 512;
const MOST_CELLS = 64;

/** The first and last column and row of the cells that a box touches. */
type Span = { left: number; top: number; right: number; bottom: number };
type Entry<Item> = Span & { item: Item; box: Box };

/** Finds the items that touch a region without looking at the others. */
export class SpaceIndex<Item> {
  private readonly entries = new Map<string, Entry<Item>>();
  private readonly cells = new Map<number, Set<Entry<Item>>>();
  private readonly oversized = new Set<Entry<Item>>();

  get(id: string): Item | undefined {
    return this.entries.get(id)?.item;
  }

  set(id: string, item: Item, box: Box): void {
    const { left, top, right, bottom } = spanOf(box);
    const entry = this.entries.get(id);
    if (entry?.left === left && entry.top === top && entry.right === right && entry.bottom === bottom) {
      entry.item = item;
      entry.box = box;
      return;
    }
    if (entry) this.delete(id);
    const added = { left, top, right, bottom, item, box };
    this.entries.set(id, added);
    for (const cell of this.homesOf(added)) cell.add(added);
  }

  delete(id: string): void {
    const entry = this.entries.get(id);
    if (entry) for (const cell of this.homesOf(entry)) cell.delete(entry);
    this.entries.delete(id);
  }

  /** In no order. It stops once it has found `most`. */
  touching(region: Box, most = Infinity): Item[] {
    const [span, found] = [spanOf(region), [] as Item[]];
    const isWide = areaOf(span) > this.cells.size;
    for (const { item, box } of isWide ? this.entries.values() : this.oversized)
      if (touches(region, box) && found.push(item) >= most) return found;
    if (isWide) return found;
    for (let column = span.left; column <= span.right; column++)
      for (let row = span.top; row <= span.bottom; row++)
        for (const { item, box, left, top } of this.cells.get(keyOf(column, row)) ?? []) {
          // An item lies in several cells, and counts in the first that the region has too.
          const isFirst = column === Math.max(left, span.left) && row === Math.max(top, span.top);
          if (isFirst && touches(region, box) && found.push(item) >= most) return found;
        }
    return found;
  }

  private homesOf(span: Span): Set<Entry<Item>>[] {
    if (areaOf(span) > MOST_CELLS) return [this.oversized];
    const homes = [];
    for (let column = span.left; column <= span.right; column++)
      for (let row = span.top; row <= span.bottom; row++) {
        const key = keyOf(column, row);
        homes.push(this.cells.get(key) ?? this.cells.set(key, new Set()).get(key)!);
      }
    return homes;
  }
}

const cellAt = (at: number) => Math.floor(at / CELL);
const areaOf = ({ left, top, right, bottom }: Span) => (right - left + 1) * (bottom - top + 1);
/** Coordinates end at a thousand million, so no row is as far out as this. */
const keyOf = (column: number, row: number) => column * 10_000_019 + row;

const spanOf = ({ x, y, width, height }: Box): Span => ({
  left: cellAt(x),
  top: cellAt(y),
  right: cellAt(x + width),
  bottom: cellAt(y + height),
});
