import { toast } from "sonner";
import type { Editor } from "../../editor/Editor";
import { goToPage, isOutOfView, zoomTo } from "../../editor/framing";
import { bounds } from "../../model/geometry";
import { useEntries } from "./watching";

const LEGIBLE_ZOOM = 0.5;
const [SHOWN_MS, SETTLE_MS] = [15_000, 300];

/** An agent may be waiting on a form that is off the screen, or too small to read. The newest is offered, once. */
export function offerForms(editor: Editor): void {
  const seen = new Set<string>();
  useEntries.subscribe((entries) => {
    const fresh = [...entries].filter(([id, { element }]) => element.kind === "form" && !seen.has(id));
    for (const [id] of fresh) seen.add(id);
    const newest = fresh.findLast(([, { element }]) => "submission" in element && !element.submission);
    // The camera may be about to fit a page that has just loaded.
    if (newest) setTimeout(() => offer(editor, newest[0]), SETTLE_MS);
  });
}

function offer(editor: Editor, id: string): void {
  const current = () => useEntries.getState().get(id)?.element;
  const form = current();
  if (!form || (editor.state.camera.zoom >= LEGIBLE_ZOOM && !isOutOfView(editor, [id]))) return;
  function show() {
    const element = current();
    if (!element) return;
    goToPage(editor, element.page);
    const box = bounds(element);
    zoomTo(editor, { ...box, height: Math.min(box.height, 1.5 * box.width) });
  }
  toast(form.name || "A form", {
    id: "asking",
    description: "It is waiting for an answer.",
    duration: SHOWN_MS,
    action: { label: "Open", onClick: show },
  });
}
