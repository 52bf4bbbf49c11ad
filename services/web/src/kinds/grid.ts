import { generateKeyBetween } from "fractional-indexing";
import { customAlphabet } from "nanoid";
import type { Element, Fields } from "../model/records";

/**
 * A table's rows, columns and cells are fields of its record. `row:ID` and `column:ID` hold a fractional index, or ""
 * once removed, and `cell:ROW:COLUMN` holds text. The server's grid.py has the same limits.
 */
export type Axis = "row" | "column";
export type Grid = Record<`${Axis}s`, string[]>;

export const MAX_CELL_TEXT = 2000;
const [MAX_ROWS, MAX_COLUMNS, MAX_CELLS] = [500, 26, 5000];

/** Long enough that two people who are offline never choose the same. */
const newId = customAlphabet("abcdefghijklmnopqrstuvwxyz0123456789", 7);

export const cellKey = (row: string, column: string) => `cell:${row}:${column}`;

export const valueOf = (table: object, key: string) => ((table as Fields)[key] ?? "") as string;

export function gridOf(table: object): Grid {
  const ids = (axis: Axis) =>
    Object.entries(table)
      .filter(([name, order]) => order && name.startsWith(`${axis}:`))
      .sort(([a, first], [b, second]) => (first < second || (first === second && a < b) ? -1 : 1))
      .map(([name]) => name.slice(axis.length + 1));
  return { rows: ids("row"), columns: ids("column") };
}

export const fits = (rows: number, columns: number) =>
  rows <= MAX_ROWS && columns <= MAX_COLUMNS && rows * columns <= MAX_CELLS;

/** A new row or column at an index, and the field that makes it. */
export function inserted(table: object, axis: Axis, index: number): [id: string, fields: Fields] {
  const orders = gridOf(table)[`${axis}s`].map((id) => valueOf(table, `${axis}:${id}`));
  const before = orders[index - 1];
  // Two people may have added one at the same place, and no index lies between equals.
  const after = orders.slice(index).find((order) => order !== before);
  const id = newId();
  return [id, { [`${axis}:${id}`]: generateKeyBetween(before, after) }];
}

/** The fields that put a block of text into a table from a cell on, with the rows and columns that it needs. */
export function filledFrom(table: object, top: number, left: number, block: string[][]): Fields | undefined {
  const fields: Fields = {};
  const grid = gridOf(table);
  const needed = { row: top + block.length, column: left + Math.max(...block.map((texts) => texts.length)) };
  if (!fits(Math.max(needed.row, grid.rows.length), Math.max(needed.column, grid.columns.length))) return;
  if (block.flat().some((text) => text.length > MAX_CELL_TEXT)) return;
  for (const axis of ["row", "column"] as const) {
    for (const ids = grid[`${axis}s`]; ids.length < needed[axis];) {
      const [id, made] = inserted({ ...table, ...fields }, axis, ids.length);
      ids.push(id);
      Object.assign(fields, made);
    }
  }
  for (const [down, texts] of block.entries()) {
    for (const [across, text] of texts.entries()) {
      const key = cellKey(grid.rows[top + down]!, grid.columns[left + across]!);
      if (text !== valueOf(table, key)) fields[key] = text;
    }
  }
  return fields;
}

/** All the text of an element, for search. */
export function wordsOf(element: Element): string {
  if (element.kind !== "table") return element.text;
  const { rows, columns } = gridOf(element);
  return rows.map((row) => columns.map((column) => valueOf(element, cellKey(row, column))).join(" | ")).join("\n");
}
