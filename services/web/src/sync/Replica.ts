import { ObservableV2 } from "lib0/observable";
import * as Y from "yjs";
import { type Fields, ROOTS, type Records, type Root } from "../model/records";
import { Cache, type Unsaved } from "./Cache";
import { type Edit, applyEdit, entriesOf, readRecord, storedFields } from "./edits";

const CACHE_DELAY_MS = 500;

interface Events {
  /** Records changed, by a local edit or a remote one. */
  records: () => void;
  /** The list of unsaved edits changed. */
  unsaved: () => void;
  cacheFailed: () => void;
}

/** This browser's copy of a canvas: the Yjs document, its records as plain objects, and the edits not yet stored. */
export class Replica extends ObservableV2<Events> {
  readonly records: Records = { elements: new Map(), pages: new Map(), boards: new Map(), settings: new Map() };
  unsaved: Unsaved[] = [];
  epoch: string | undefined;
  private doc = new Y.Doc();
  private cache: Cache | undefined;
  private uncached: Uint8Array[] = [];
  private made = 0;

  /** It works without IndexedDB too, but unsaved edits then last only as long as the tab. */
  async load(name: string): Promise<void> {
    try {
      this.cache = await Cache.open(name);
      ({ epoch: this.epoch, unsaved: this.unsaved } = await this.cache.load(this.doc));
    } catch {
      this.emit("cacheFailed", []);
    }
    for (const { update } of this.unsaved) Y.applyUpdate(this.doc, update);
    this.adopt(this.doc);
  }

  stateVector(): Uint8Array {
    return Y.encodeStateVector(this.doc);
  }

  /** One call is one transaction, and so one event in the log. */
  edit(edits: Edit[]): void {
    const unsaved = this.make(this.doc, edits);
    if (!unsaved) return;
    this.unsaved = [...this.unsaved, unsaved];
    this.inCache(this.cache?.addUnsaved(unsaved));
    this.emit("unsaved", []);
  }

  receive(update: Uint8Array): void {
    Y.applyUpdate(this.doc, update);
    if (this.uncached.push(update) === 1) setTimeout(() => this.settle([]), CACHE_DELAY_MS);
  }

  /** Forget unsaved edits, because they are stored or refused. */
  settle(done: Unsaved[]): void {
    this.inCache(this.cache?.settle(this.uncached.splice(0), done));
    if (!done.length) return;
    const gone = new Set(done);
    this.unsaved = this.unsaved.filter((unsaved) => !gone.has(unsaved));
    this.emit("unsaved", []);
  }

  /**
   * Replace the document with the server's, and make the unsaved edits again on it as field changes.
   * This is the one way back from a refusal, a gap or a change of epoch (rule P3).
   */
  restart(epoch: string, document: Uint8Array): void {
    const [old, doc] = [this.doc, new Y.Doc()];
    Y.applyUpdate(doc, document);
    const outdated = this.unsaved;
    const isNewEpoch = epoch !== this.epoch;
    this.unsaved = outdated
      .filter(({ update }) => !holds(doc, update))
      .flatMap(({ edits }) => this.make(doc, isNewEpoch ? withLostRecords(edits, old, doc) : edits) ?? []);
    [this.epoch, this.uncached] = [epoch, []];
    this.inCache(this.cache?.restart(epoch, document, outdated, this.unsaved));
    old.destroy();
    this.adopt(doc);
    this.emit("unsaved", []);
  }

  private make(doc: Y.Doc, edits: Edit[]): Unsaved | undefined {
    let update: Uint8Array | undefined;
    const capture = (made: Uint8Array) => (update = made);
    doc.on("update", capture);
    doc.transact(() => edits.forEach((edit) => applyEdit(doc, edit)));
    doc.off("update", capture);
    // The clock may be set back, but the order of edits may not.
    this.made = Math.max(Date.now() * 1000, this.made + 1, parseInt(this.unsaved.at(-1)?.key ?? "0") + 1);
    return update && { key: `${this.made}-${doc.clientID}`, update, edits };
  }

  private adopt(doc: Y.Doc): void {
    this.doc = doc;
    for (const root of ROOTS) {
      const entries = entriesOf(doc, root);
      this.records[root].clear();
      this.read(root, entries.keys());
      entries.observeDeep((events) => {
        this.read(
          root,
          new Set(events.flatMap((event) => (event.path.length ? [`${event.path[0]}`] : [...event.keys.keys()]))),
        );
        this.emit("records", []);
      });
    }
    this.emit("records", []);
  }

  private read(root: Root, ids: Iterable<string>): void {
    const [entries, records] = [entriesOf(this.doc, root), this.records[root] as Map<string, unknown>];
    for (const id of ids) records.set(id, readRecord(root, id, entries.get(id)!));
  }

  private inCache(writing: Promise<unknown> | undefined): void {
    writing?.catch(() => this.emit("cacheFailed", []));
  }
}

/** Whether the server stored an update whose acknowledgement never arrived. */
function holds(doc: Y.Doc, update: Uint8Array): boolean {
  const clocks = [...Y.parseUpdateMeta(update).to];
  return clocks.length > 0 && clocks.every(([client, clock]) => Y.getState(doc.store, client) >= clock);
}

/** A restored backup may lack a record that was edited here. The edit brings it along. */
function withLostRecords(edits: Edit[], old: Y.Doc, doc: Y.Doc): Edit[] {
  return edits.flatMap((edit): Edit[] => {
    const entry = entriesOf(old, edit.root).get(edit.id);
    if (edit.type === "create" || !entry || entriesOf(doc, edit.root).has(edit.id)) return [edit];
    const fields: Fields = { ...storedFields(entry), ...(edit.type === "text" && { text: edit.before }) };
    return [{ type: "create", root: edit.root, id: edit.id, fields }, edit];
  });
}
