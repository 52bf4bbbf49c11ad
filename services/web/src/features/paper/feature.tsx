import { useEditorState } from "../../editor/context";
import type { Feature } from "../../editor/features";
import { type Box, grown } from "../../model/geometry";
import { gridLines, mainBoard, safeAreas } from "../../model/paper";
import "./paper.css";

const outlines = (boxes: Box[]) =>
  boxes.map(({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}Z`).join("");

/** What rounding cuts off. */
function corners({ width, height }: Box, asked: number): string {
  const r = Math.min(asked, width / 2, height / 2);
  const arc = `A${r} ${r} 0 0 0`;
  return [
    `M0 0H${r}${arc} 0 ${r}Z`,
    `M${width} 0V${r}${arc} ${width - r} 0Z`,
    `M${width} ${height}H${width - r}${arc} ${width} ${height - r}Z`,
    `M0 ${height}V${height - r}${arc} ${r} ${height}Z`,
  ].join("");
}

/** The aids of the main board. They lie over the elements, so that a full page does not hide them. */
function Over() {
  const settings = useEditorState((state) => state.settings);
  const board = mainBoard(settings);
  const { showGrid, showMargins, flipbook, bleed, radius } = settings;
  return board && (showGrid || showMargins || flipbook || bleed || radius) ? <Aids board={board} /> : null;
}

function Aids({ board }: { board: Box }) {
  const settings = useEditorState((state) => state.settings);
  const pixel = 1 / useEditorState((state) => state.camera.zoom);
  const dashes = `${5 * pixel} ${4 * pixel}`;
  return (
    <svg className="drawing paper-aids" strokeWidth={pixel} aria-hidden>
      {settings.radius > 0 && <path data-aid="corners" d={corners(board, settings.radius)} />}
      {settings.showGrid && <path data-aid="grid" d={outlines(gridLines(settings))} />}
      {settings.showMargins && <path data-aid="margins" d={outlines(safeAreas(settings))} strokeDasharray={dashes} />}
      {settings.flipbook && (
        <path data-aid="fold" d={`M${board.width / 2} 0V${board.height}`} strokeDasharray={dashes} />
      )}
      {settings.bleed > 0 && <path data-aid="bleed" d={outlines([grown(board, settings.bleed), board])} />}
    </svg>
  );
}

export default { Over } satisfies Feature;
