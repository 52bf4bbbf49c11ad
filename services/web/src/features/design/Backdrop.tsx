import { useShallow } from "zustand/react/shallow";
import { nearView } from "../../editor/camera";
import { useEditor, useEditorState } from "../../editor/context";
import type { SettingsFields } from "../../generated/model";
import { Parts } from "../../kinds/blocks/Drawn";
import { useDrawing } from "../../kinds/blocks/useDrawing";

export type Look = NonNullable<SettingsFields["backdrop"]>;

interface Board {
  backdrop: Look;
  width: number;
  height: number;
}

/** Set on a design: a canvas that has a size and a backdrop. */
function useBoard(): Board | undefined {
  const { backdrop, width, height } = useEditorState((state) => state.settings);
  return backdrop && width && height ? { backdrop, width, height } : undefined;
}

export function Backdrop() {
  const board = useBoard();
  const { bleed, radius } = useEditorState((state) => state.settings);
  if (!board) return null;
  const isPlain = (board.backdrop.type ?? "color") === "color" && !board.backdrop.noise;
  return (
    <div className="design-backdrop" style={{ width: board.width, height: board.height, borderRadius: radius }}>
      {!isPlain && (
        <div style={{ position: "absolute", inset: -bleed }}>
          <Painted {...board} width={board.width + 2 * bleed} height={board.height + 2 * bleed} />
        </div>
      )}
    </div>
  );
}

export function Painted(board: Board) {
  const { canvasId } = useEditor();
  const { drawing } = useDrawing(board);
  return <span className="drawn">{drawing && <Parts drawing={drawing} canvasId={canvasId} />}</span>;
}

/** Fades what lies off a design, since pictures cut it away. With other boards about, the page is more than the design. */
export function Veil() {
  const board = useBoard();
  const hasBoards = useEditorState((state) => state.boards.length > 0);
  return board && !hasBoards ? <Outside {...board} /> : null;
}

function Outside(board: Board) {
  const { x, y, width, height } = useEditorState(useShallow((state) => nearView(state.camera)));
  const [left, top] = [Math.min(x, 0), Math.min(y, 0)];
  const [right, bottom] = [Math.max(x + width, board.width), Math.max(y + height, board.height)];
  return (
    <svg className="drawing design-veil" aria-hidden>
      <path d={`M${left} ${top}H${right}V${bottom}H${left}ZM0 0V${board.height}H${board.width}V0Z`} />
    </svg>
  );
}
