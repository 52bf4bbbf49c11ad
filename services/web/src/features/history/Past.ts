import { createStore } from "zustand";
import { messageOf } from "../../api/http";
import { Editor } from "../../editor/Editor";
import { reveal, zoomTo, zoomToFit } from "../../editor/framing";
import { type Fields, ROOTS, type Root, defaultsOf } from "../../model/records";
import { type Difference, type StepDetails, readRecords, readStep } from "./api";

interface State {
  /** Where the slider is. */
  wanted: number;
  /** What the stage shows, which lags behind while it loads. */
  shown?: { revision: number; details: StepDetails };
  failure?: string;
}

/** A canvas at a past revision, in a viewer's editor that never connects. So looking cannot change anything. */
export class Past {
  readonly editor: Editor;
  readonly store;
  private loading: Promise<void> | undefined;

  constructor(live: Editor, revision: number) {
    this.editor = new Editor(live.canvasId, { ...live.session, role: "viewer" });
    this.editor.set({ camera: live.state.camera, page: live.state.page });
    this.store = createStore<State>(() => ({ wanted: revision }));
  }

  /** While one revision loads, only the last that is asked for counts, so scrubbing never queues up. */
  go(revision: number): Promise<void> {
    this.store.setState({ wanted: revision });
    return (this.loading ??= this.catchUp().finally(() => (this.loading = undefined)));
  }

  /** Go there, and bring what that revision changed into view. */
  async visit(revision: number): Promise<void> {
    await this.go(revision);
    this.point(this.store.getState().shown?.details.ids ?? []);
  }

  private point(ids: string[]): void {
    const { editor } = this;
    const page = editor.replica.records.elements.get(ids[0] ?? "")?.page;
    if (page && page !== editor.state.page) this.turnTo(page);
    reveal(editor, ids);
  }

  show({ id, page, box, change }: Difference): void {
    if (page && page !== this.editor.state.page) this.turnTo(page);
    if (box) zoomTo(this.editor, box);
    this.editor.set({ selection: change === "removed" ? [] : [id] });
  }

  turnTo(page: string): void {
    this.editor.set({ page, selection: [] });
    zoomToFit(this.editor);
  }

  private async catchUp(): Promise<void> {
    const { canvasId, replica } = this.editor;
    for (;;) {
      const { wanted, shown } = this.store.getState();
      if (wanted === shown?.revision) return this.store.setState({ failure: undefined });
      try {
        const [patch, details] = await Promise.all([
          readRecords(canvasId, wanted, shown?.revision),
          readStep(canvasId, wanted),
        ]);
        for (const root of ROOTS) take(replica.records[root], root, patch[root] ?? {});
        replica.emit("records", [Object.keys(patch.elements ?? {})]);
        this.store.setState({ shown: { revision: wanted, details } });
      } catch (error) {
        return this.store.setState({ failure: messageOf(error) });
      }
    }
  }
}

function take(records: Map<string, unknown>, root: Root, patch: Record<string, Fields | null>): void {
  for (const [id, fields] of Object.entries(patch)) {
    if (!fields) records.delete(id);
    else records.set(id, Object.assign(defaultsOf(root, fields.kind), fields, { id }));
  }
}
