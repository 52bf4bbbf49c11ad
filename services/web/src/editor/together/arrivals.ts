import { toast } from "sonner";
import type { Editor } from "../Editor";
import { isOutOfView, reveal, showElements } from "../framing";
import { useTogether } from "./store";

/** Someone who is looking at an empty page is shown the first drawing that arrives on it. */
export function watchFirstDrawing(editor: Editor): void {
  editor.store.subscribe(({ elements, page, preview }, before) => {
    const isFirst = before.loaded && page === before.page && !before.elements.length && elements.length > 0;
    const isBusy = preview.size > 0 || editor.replica.unsaved.length > 0 || useTogether.getState().following !== null;
    if (isFirst && !isBusy)
      reveal(
        editor,
        elements.map(({ id }) => id),
      );
  });
}

/** Elsewhere the view is the person's own, so an agent's work that lights up outside it is only offered. */
export function offerUnseen(editor: Editor, name: string, ids: string[]): void {
  if (!isOutOfView(editor, ids) || useTogether.getState().following !== null) return;
  toast(`${name} is working out of view`, {
    id: "unseen",
    action: { label: "Show", onClick: () => showElements(editor, ids) },
  });
}
