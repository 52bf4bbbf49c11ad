import { type CSSProperties, memo, useLayoutEffect, useRef, useState } from "react";
import type { TableFields } from "../generated/model";
import { fontStack, printable } from "../ui/fonts";
import { type Cell, CellInput } from "./CellInput";
import { textStyle } from "./Label";
import { cellKey, gridOf, valueOf } from "./grid";
import { paint } from "./marks";
import type { ViewProps } from "./view";
import "./table.css";

/** Where the press was that may start editing. A key that starts it leaves none. */
let pressed: PointerEvent | undefined;
addEventListener("pointerdown", (event) => (pressed = event), true);
addEventListener("keydown", () => (pressed = undefined), true);

export function Table({ element, editor: input }: ViewProps<"table">) {
  const { rows, columns } = gridOf(element);
  const table = useRef<HTMLDivElement>(null);
  const [active, setActive] = useState<Cell>();
  const isEditing = Boolean(input);
  useLayoutEffect(() => {
    const cells = isEditing ? [...table.current!.querySelectorAll<HTMLElement>("[data-row]")] : [];
    const under = cells.find((cell) => {
      const { left, top, right, bottom } = cell.getBoundingClientRect();
      return pressed && left <= pressed.x && pressed.x <= right && top <= pressed.y && pressed.y <= bottom;
    });
    setActive(cellOf(under ?? cells[0]));
  }, [isEditing]);

  // The server works the widths out. Until it has, new columns get equal shares.
  const widths = element.columnWidths.length === columns.length ? element.columnWidths : columns.map(() => 1);
  const style = {
    "--columns": widths.map((width) => `minmax(0, ${width}fr)`).join(" "),
    "--rule": `${element.strokeWidth}px ${element.strokeStyle} ${element.stroke === "none" ? "transparent" : element.stroke}`,
    "--half": `${-element.strokeWidth / 2}px`,
    background: paint(element.fill),
    color: element.color === "none" ? "transparent" : element.color,
    ...textStyle(element),
  } as CSSProperties;
  const heading = { background: paint(element.headerFill), fontWeight: Math.max(700, element.fontWeight) };
  return (
    <div
      ref={table}
      className="table"
      data-editing={isEditing}
      style={style}
      onMouseDown={(event) => {
        const cell = cellOf((event.target as HTMLElement).closest("[data-row]"));
        if (!isEditing || !cell || event.target instanceof HTMLTextAreaElement) return;
        event.preventDefault();
        setActive(cell);
      }}
    >
      <div role="table" aria-label={element.name || "Table"} style={{ minHeight: element.leastHeight }}>
        {rows.map((row, index) => (
          <div key={row} role="row" style={element.header && !index ? heading : undefined}>
            {columns.map((column) => (
              <TableCell
                key={column}
                row={row}
                column={column}
                font={element.fontFamily}
                text={valueOf(element, cellKey(row, column))}
              />
            ))}
          </div>
        ))}
      </div>
      {isEditing && active && <CellInput element={element} cell={active} moveTo={setActive} />}
    </div>
  );
}

// The closing newline gives an empty last line its height.
const TableCell = memo(({ row, column, text, font }: Cell & { text: string; font: TableFields["fontFamily"] }) => (
  <div
    role="cell"
    className="label"
    data-row={row}
    data-column={column}
    style={{ fontFamily: fontStack(font, text) }}
  >{`${printable(text)}\n`}</div>
));

const cellOf = (node: HTMLElement | null | undefined): Cell | undefined =>
  node ? { row: node.dataset.row!, column: node.dataset.column! } : undefined;
