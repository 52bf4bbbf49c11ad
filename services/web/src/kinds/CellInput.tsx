import {
  BetweenHorizontalEnd,
  BetweenHorizontalStart,
  BetweenVerticalEnd,
  BetweenVerticalStart,
  TableColumnsSplit,
  TableRowsSplit,
} from "lucide-react";
import { type ClipboardEvent, type KeyboardEvent, useEffect, useLayoutEffect, useRef } from "react";
import { toast } from "sonner";
import { focusStage, set, stopEditing } from "../editor/actions";
import { useEditor } from "../editor/context";
import type { Fields, Filled } from "../model/records";
import { movedPosition } from "../sync/edits";
import { IconButton } from "../ui/IconButton";
import { storable } from "../ui/words";
import { Floating } from "./Floating";
import { type Axis, MAX_CELL_TEXT, cellKey, filledFrom, fits, gridOf, inserted, valueOf } from "./grid";

export type Cell = Record<Axis, string>;

interface Props {
  element: Filled<"table">;
  cell: Cell;
  moveTo(cell: Cell): void;
}

const TOO_LARGE = "A table has at most 500 rows, 26 columns and 5,000 cells, each of up to 2,000 characters.";

/** One input that moves from cell to cell, and the buttons that add and remove rows and columns. */
export function CellInput({ element, cell, moveTo }: Props) {
  const editor = useEditor();
  const input = useRef<HTMLTextAreaElement>(null);
  const grid = gridOf(element);
  const at = { row: grid.rows.indexOf(cell.row), column: grid.columns.indexOf(cell.column) };
  const key = cellKey(cell.row, cell.column);
  const write = (fields: Fields) => editor.commit([set(element.id, fields)]);

  useLayoutEffect(() => {
    const box = input.current!;
    box.value = valueOf(editor.replica.records.elements.get(element.id)!, key);
    box.focus({ preventScroll: true });
    box.select();
  }, [editor, element.id, key]);

  useLayoutEffect(() => {
    const box = input.current!;
    const under = box.parentElement!.querySelector<HTMLElement>(
      `[data-row="${cell.row}"][data-column="${cell.column}"]`,
    );
    if (!under) return;
    const { offsetLeft, offsetTop } = under;
    const { width, height, fontWeight, fontFamily } = getComputedStyle(under);
    Object.assign(box.style, { left: `${offsetLeft}px`, top: `${offsetTop}px`, width, height, fontWeight, fontFamily });
    const text = valueOf(editor.replica.records.elements.get(element.id)!, key);
    if (box.value !== text) {
      const [start, end] = [box.selectionStart, box.selectionEnd].map((place) => movedPosition(place, box.value, text));
      box.value = text;
      box.setSelectionRange(start!, end!);
    }
  });

  // What was typed in a row that someone else has just removed is stored, and can be brought back (rule P4).
  const orders = useRef<Fields>({});
  useEffect(() => {
    const lines = (["row", "column"] as const).map((axis) => `${axis}:${cell[axis]}`);
    const gone = lines.filter((line) => !valueOf(element, line));
    if (!gone.length) return void (orders.current = Object.fromEntries(lines.map((l) => [l, valueOf(element, l)])));
    const restored = Object.fromEntries(gone.map((line) => [line, orders.current[line]]));
    stopEditing(editor);
    toast(`The ${gone[0]!.split(":")[0]} that you were editing has been removed.`, {
      action: { label: "Restore", onClick: () => editor.commit([set(element.id, restored)]) },
    });
  }, [editor, element, cell]);

  function insert(axis: Axis, index: number, rest: Partial<Cell> = {}) {
    if (!fits(grid.rows.length + Number(axis === "row"), grid.columns.length + Number(axis === "column")))
      return void toast.error(TOO_LARGE);
    const [id, fields] = inserted(element, axis, index);
    write(fields);
    moveTo({ ...cell, ...rest, [axis]: id });
  }

  function remove(axis: Axis) {
    const ids = grid[`${axis}s`];
    moveTo({ ...cell, [axis]: ids[at[axis] + 1] ?? ids[at[axis] - 1] });
    write({ [`${axis}:${cell[axis]}`]: "" });
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    const { key: name, shiftKey, currentTarget: box } = event;
    if (event.nativeEvent.isComposing) return;
    const isDone = name === "Escape" || (name === "Enter" && (event.ctrlKey || event.metaKey));
    const across = grid.columns.length;
    const [atStart, atEnd] = [box.selectionStart === 0, box.selectionEnd === box.value.length];
    const isCaret = box.selectionStart === box.selectionEnd;
    const steps: Record<string, number | false> = {
      Tab: shiftKey ? -1 : 1,
      Enter: !shiftKey && across,
      ArrowUp: !shiftKey && atStart && -across,
      ArrowDown: !shiftKey && atEnd && across,
      ArrowLeft: !shiftKey && isCaret && atStart && -1,
      ArrowRight: !shiftKey && isCaret && atEnd && 1,
    };
    const step = steps[name];
    if (!isDone && !step) return;
    event.preventDefault();
    event.stopPropagation();
    const next = at.row * across + at.column + (step || 0);
    const [row, column] = [grid.rows[Math.floor(next / across)], grid.columns[next % across]];
    if (isDone || (!row && name === "Enter")) {
      stopEditing(editor);
      focusStage();
    } else if (row && column) moveTo({ row, column });
    else if (name === "Tab" && !shiftKey) insert("row", grid.rows.length, { column });
  }

  /** A range from a spreadsheet fills the cells from here on. */
  function onPaste(event: ClipboardEvent) {
    const pasted = storable(event.clipboardData.getData("text/plain")).replaceAll("\r\n", "\n").replace(/\n$/, "");
    if (!pasted.includes("\t")) return;
    event.preventDefault();
    const fields = filledFrom(element, at.row, at.column, cellsOf(pasted));
    if (fields) write(fields);
    else toast.error(TOO_LARGE);
  }

  return (
    <>
      <textarea
        ref={input}
        aria-label={`Cell ${String.fromCharCode(65 + at.column)}${at.row + 1}`}
        maxLength={MAX_CELL_TEXT}
        spellCheck={false}
        onInput={(event) => write({ [key]: storable(event.currentTarget.value) })}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
        onBlur={({ relatedTarget }) =>
          document.hasFocus() && !relatedTarget?.closest(".table-tools") && stopEditing(editor)
        }
      />
      <Floating element={element} sides={["above", "below"]} className="table-tools" role="toolbar" aria-label="Table">
        <IconButton small icon={BetweenHorizontalStart} label="Add row above" onClick={() => insert("row", at.row)} />
        <IconButton small icon={BetweenHorizontalEnd} label="Add row below" onClick={() => insert("row", at.row + 1)} />
        <IconButton
          small
          icon={TableRowsSplit}
          label="Remove row"
          data-danger
          disabled={grid.rows.length < 2}
          onClick={() => remove("row")}
        />
        <hr />
        <IconButton
          small
          icon={BetweenVerticalStart}
          label="Add column left"
          onClick={() => insert("column", at.column)}
        />
        <IconButton
          small
          icon={BetweenVerticalEnd}
          label="Add column right"
          onClick={() => insert("column", at.column + 1)}
        />
        <IconButton
          small
          icon={TableColumnsSplit}
          label="Remove column"
          data-danger
          disabled={grid.columns.length < 2}
          onClick={() => remove("column")}
        />
      </Floating>
    </>
  );
}

/** Spreadsheets quote a cell that holds a tab or a line break. */
function cellsOf(text: string): string[][] {
  const rows: string[][] = [[]];
  for (const [, quoted, plain, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^\t\n]*))([\t\n]|$)/g)) {
    rows.at(-1)!.push(quoted?.replaceAll('""', '"') ?? plain!);
    if (!end) break;
    if (end === "\n") rows.push([]);
  }
  return rows;
}
