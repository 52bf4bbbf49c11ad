import { Refusal, post } from "../../api/http";
import type { Editor } from "../../editor/Editor";
import { goToPage, setZoom } from "../../editor/framing";
import { type View, ownView } from "../../editor/views";

const PATIENCE_MS = 3000;

/** Calls tools as this tab's agent. It sees what the person sees, and moves their view. It never throws. */
export class Caller {
  private writes: Promise<unknown> = Promise.resolve();

  constructor(private readonly editor: Editor) {}

  /** A call waits for the writes before it, so selecting and editing at once works. A read may wait long, so it holds up nothing. */
  call(name: string, input: unknown, writes: boolean): Promise<unknown> {
    const answer = this.writes.then(() => this.send(name, input)).catch(refusalOf);
    if (writes) this.writes = answer;
    return answer;
  }

  private async send(name: string, input: unknown): Promise<unknown> {
    const { editor } = this;
    await editor.until(({ status }) => status !== "saving", PATIENCE_MS);
    const sent = ownView(editor);
    const path = `/api/canvases/${editor.canvasId}/webmcp/${name}`;
    const { answer, view } = await post<{ answer: unknown; view: View | null }>(path, {
      arguments: input ?? {},
      view: sent,
    });
    if (view) await this.adopt(view, sent);
    return answer;
  }

  /** Only what the tool changed, since the person may have moved on meanwhile. */
  private async adopt(view: View, sent: View): Promise<void> {
    const { editor } = this;
    const { records } = editor.replica;
    // What the call made comes over the socket, and may be later than its answer.
    const hasArrived = () =>
      editor.state.pages.some(({ id }) => id === view.page) && view.selection.every((id) => records.elements.has(id));
    await editor.until(hasArrived, PATIENCE_MS);
    if (view.page !== sent.page) goToPage(editor, view.page);
    if (view.zoom !== sent.zoom) setZoom(editor, view.zoom);
    if (view.board !== sent.board) editor.set({ board: view.board });
    if (view.playhead !== sent.playhead || (sent.playing && !view.playing))
      editor.set({ playhead: view.playhead, playing: false });
    if (`${view.selection}` !== `${sent.selection}`) editor.set({ selection: view.selection });
  }
}

function refusalOf(error: unknown) {
  if (error instanceof Refusal)
    return { ok: false, kind: "blocked", code: error.code, reason: error.reason, hint: error.hint };
  const hint = "A write may still have been stored. Send it again with the same requestId.";
  return { ok: false, kind: "failed", code: "UNREACHABLE", reason: "The server cannot be reached.", hint };
}
