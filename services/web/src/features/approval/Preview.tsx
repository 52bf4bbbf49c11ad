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

/** What is there now fades, and what would take its place is drawn over it. */
export function Preview() {
  const { outcome } = usePreview();
  const page = useEditorState((state) => state.page);
  if (!outcome) return null;
  const elements = elementsOf(outcome);
  const boards = outcome.records.flatMap(({ root, id, fields }) =>
    root === "boards" ? ({ ...fields, id } as Filled<"boards">) : [],
  );
  const faded = elements.map(({ id }) => `.world > [data-id="${CSS.escape(id)}"]`).join();
  return (
    <div className="proposed" aria-hidden inert>
      {faded && <style>{`${faded} { opacity: 0.2 !important }`}</style>}
      {boards
        .filter((board) => board.page === page)
        .map(({ id, x, y, width, height, removed }) => (
          <div key={id} className="board" data-removed={removed} style={{ left: x, top: y, width, height }} />
        ))}
      {inOrder(elements.filter((element) => element.page === page && !element.removed && !element.hidden)).map(
        (element) => (
          <ElementView key={element.id} element={element} isEditing={false} />
        ),
      )}
    </div>
  );
}
