import { create } from "zustand";
import { useEditorState } from "../../editor/context";
import { ElementView } from "../../editor/stage/Elements";
import { DEFAULTS, type KindName } from "../../generated/model";
import { type Element, type Fields, type Filled, inOrder } from "../../model/records";

/** The records that a proposal changes, as accepting it would leave them. */
export interface Outcome {
  stale: boolean;
  reason: string | null;
  records: { root: string; id: string; fields: Fields }[];
}

export const usePreview = create<{ outcome?: Outcome }>(() => ({}));

export const elementsOf = ({ records }: Outcome) =>
  records.flatMap(({ root, id, fields }) =>
    root === "elements" ? ({ ...DEFAULTS[fields.kind as KindName], ...fields, id } as Element) : [],
  );

/** With the main board, if the proposal changes the settings. */
export const boardsOf = ({ records }: Outcome, page: string) =>
  records.flatMap(({ root, id, fields }) => {
    const main = root === "settings" && fields.width && fields.height ? { page, fill: fields.background } : undefined;
    return root === "boards" || main ? ({ ...DEFAULTS.boards, ...fields, ...main, id } as Filled<"boards">) : [];
  });

/** What is there now fades, and what would take its place is drawn over it. */
export function Preview() {
  const { outcome } = usePreview();
  const page = useEditorState((state) => state.page);
  if (!outcome) return null;
  const elements = elementsOf(outcome);
  const faded = elements.map(({ id }) => `.world > [data-id="${CSS.escape(id)}"]`).join();
  return (
    <div className="proposed" aria-hidden inert>
      {faded && <style>{`${faded} { opacity: 0.2 !important }`}</style>}
      {boardsOf(outcome, page)
        .filter((board) => board.page === page)
        .map(({ id, x, y, width, height, fill, removed }) => (
          <div key={id} className="board" data-removed={removed} style={{ left: x, top: y, width, height }}>
            {!removed && <i style={{ backgroundColor: fill }} />}
          </div>
        ))}
      {inOrder(elements.filter((element) => element.page === page && !element.removed && !element.hidden)).map(
        (element) => (
          <ElementView key={element.id} element={element} isEditing={false} />
        ),
      )}
    </div>
  );
}
