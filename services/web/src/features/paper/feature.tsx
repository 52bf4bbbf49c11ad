import { useEditorState } from "../../editor/context";
import type { Feature } from "../../editor/features";
import { type Box, grown } from "../../model/geometry";
import { gridLines, mainBoard, safeAreas } from "../../model/paper";
import "./paper.css";

const outlines = (boxes: Box[]) =>
  boxes.map(({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}Z`).join("");

/** The aids of the main board. They lie over the elements, so that a full page does not hide them. */
function Over() {
  const settings = useEditorState((state) => state.settings);
  const board = mainBoard(settings);
  if (!board || !(settings.showGrid || settings.showMargins || settings.flipbook || settings.bleed)) return null;
  return <Aids board={board} />;
}

function Aids({ board }: { board: Box }) {
  const settings = useEditorState((state) => state.settings);
  const pixel = 1 / useEditorState((state) => state.camera.zoom);
  const dashes = `${5 * pixel} ${4 * pixel}`;
  return (
    <svg className="drawing paper-aids" strokeWidth={pixel} aria-hidden>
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
