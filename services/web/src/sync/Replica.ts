import * as Y from "yjs";
import { DEFAULTS } from "../generated/model";
import { type Fields, type Filled, ROOTS, type Records, type Root } from "../model/records";
import { Cache, type RedoStack, type Unsaved, timeOf } from "./Cache";
import { Patient } from "./Patient";
import { type Edit, type Entry, applyEdit, entriesOf, readRecord, storedFields } from "./edits";
import { applyUpdate, applyUpdates } from "./updates";

const CACHE_DELAY_MS = 500;
const COMPACT_AT = 20_000;

interface Events {
  /** Records changed, by a local edit or a remote one. It names the elements among them, unless any may have. */
  records: (elements?: string[]) => void;
  /** The list of unsaved edits changed. */
  unsaved: () => void;
  comments: () => void;
  cacheFailed: () => void;
}

/** This browser's copy of a canvas: the Yjs document, its records as plain objects, and the edits not yet stored. */
export class Replica extends Patient<Events> {
  readonly records = Object.fromEntries(ROOTS.map((root) => [root, new Map()])) as Records;
  /** Only the server writes these. */
  readonly comments = new Map<string, Filled<"comments">>();
  /** It is replaced when it changes, never mutated. */
  unsaved: Unsaved[] = [];
  redoStack: RedoStack = [];
  /** When the latest edit was made. */
  made = 0;
  epoch: string | undefined;
  private doc = new Y.Doc();
  private cache: Cache | undefined;
  private uncached: Uint8Array[] = [];
  /** The updates that add up to the document without its unsaved edits. */
  private received: Uint8Array[] = [];

  /** It works without IndexedDB too, but unsaved edits then last only as long as the tab. */
  async load(name: string): Promise<void> {
    try {
      this.cache = await Cache.open(name);
      const { epoch, received, unsaved, redoStack } = await this.cache.load(this.doc);
      [this.epoch, this.received, this.unsaved, this.redoStack] = [epoch, received, unsaved, redoStack];
      this.made = unsaved.length && timeOf(unsaved.at(-1)!);
    } catch {
      this.emit("cacheFailed", []);
    }
    for (const { update } of this.unsaved) applyUpdate(this.doc, update);
    this.adopt(this.doc);
  }

  /** Take on the unsaved edits that another tab left in the cache. */
  async takeLeftovers(): Promise<void> {
    const own = new Set(this.unsaved.map(({ key }) => key));
    const cached = (await this.cache?.unsaved()) ?? [];
    const left = cached.filter(({ key }) => !own.has(key));
    if (!left.length) return;
    this.unsaved = [...this.unsaved, ...left];
    this.made = Math.max(this.made, timeOf(left.at(-1)!));
    for (const { update } of left) applyUpdate(this.doc, update);
    this.emit("unsaved", []);
  }

  stateVector(): Uint8Array {
    return Y.encodeStateVector(this.doc);
  }

  /** One call is one transaction, and so one event in the log. */
  edit(edits: Edit[], redoStack: RedoStack = []): void {
    // The clock may be set back, but the order of edits may not.
    const made = Math.max(Date.now() * 1000, this.made + 1);
    this.atOnce(() => {
      const unsaved = make(this.doc, `${made}-${this.doc.clientID}`, edits);
      if (!unsaved) return;
      this.made = made;
      this.setRedoStack(redoStack);
      this.unsaved = [...this.unsaved, unsaved];
      this.inCache(this.cache?.write({ added: [unsaved] }));
      this.emit("unsaved", []);
    });
  }

  setRedoStack(stack: RedoStack): void {
    if (stack.length || this.redoStack.length) this.inCache(this.cache?.write({ redoStack: stack }));
    this.redoStack = stack;
  }

  receive(updates: Uint8Array[]): void {
    applyUpdates(this.doc, updates);
    for (const update of updates) this.keep(update);
    if (this.received.length > COMPACT_AT && !this.unsaved.length) this.received = [Y.encodeStateAsUpdate(this.doc)];
  }

  /** The server has stored these edits. It does not send back those that went out before its document came. */
  stored(done: Unsaved[]): void {
    for (const { update } of done) this.keep(update);
    this.settle(done);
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
   * Drop a run of unsaved edits as if they had never been made. An opposite edit would not do: on arriving, it could
   * overwrite what someone else did meanwhile. Only while offline.
   */
  withdraw(start: number, end: number): void {
    const [old, doc, outdated] = [this.doc, new Y.Doc(), this.unsaved.slice(start)];
    const kept = this.unsaved.slice(0, start);
    applyUpdates(doc, [...this.received, ...kept.map(({ update }) => update)]);
    const remade = this.unsaved.slice(end).flatMap(({ key, edits }) => make(doc, key, edits) ?? []);
    this.unsaved = [...kept, ...remade];
    this.inCache(this.cache?.write({ dropped: outdated.map(({ key }) => key), added: remade }));
    old.destroy();
    this.adopt(
      doc,
      outdated.flatMap(({ edits }) => edits),
    );
    this.emit("unsaved", []);
  }

  holds(update: Uint8Array): boolean {
    return holds(this.doc, update);
  }

  /** The server has started again, with all that this copy has from it. */
  continueIn(epoch: string): void {
    if (epoch !== this.epoch) this.inCache(this.cache?.setEpoch(epoch));
    this.epoch = epoch;
  }

  /**
   * Replace the document with the server's, and make the unsaved edits again on it as field changes.
   * This is the one way back from a refusal, a gap or a change of epoch (rule P3).
   */
  restart(epoch: string, document: Uint8Array): void {
    const [old, doc] = [this.doc, new Y.Doc()];
    applyUpdate(doc, document);
    const outdated = this.unsaved;
    const isNewEpoch = epoch !== this.epoch;
    this.unsaved = outdated
      .filter(({ update }) => !holds(doc, update))
      .flatMap(({ key, edits }) => make(doc, key, isNewEpoch ? withLostRecords(edits, old, doc) : edits) ?? []);
    [this.epoch, this.received, this.uncached] = [epoch, [document], []];
    this.inCache(this.cache?.restart(epoch, document, outdated, this.unsaved));
    old.destroy();
    this.adopt(doc);
    this.emit("unsaved", []);
  }

  private keep(update: Uint8Array): void {
    this.received.push(update);
    if (this.uncached.push(update) === 1) setTimeout(() => this.settle([]), CACHE_DELAY_MS);
  }

  /** With `differing`, all other records are known to be the same, and so need not be drawn again. */
  private adopt(doc: Y.Doc, differing?: Edit[]): void {
    this.doc = doc;
    for (const root of ROOTS) {
      const entries = entriesOf(doc, root);
      const ids = differing?.filter((edit) => edit.root === root).map(({ id }) => id);
      if (!ids) this.records[root].clear();
      for (const id of ids ?? []) if (!entries.has(id)) this.records[root].delete(id);
      this.read(root, ids?.filter((id) => entries.has(id)) ?? entries.keys());
      entries.observeDeep((events) => {
        const changed = changedIds(events);
        this.read(root, changed);
        this.emit("records", [root === "elements" ? changed : []]);
      });
    }
    this.emit("records", [differing?.map(({ id }) => id)]);
    const comments = doc.getMap<Entry>("comments");
    const readComments = (ids: Iterable<string>) => {
      for (const id of ids) this.comments.set(id, { ...DEFAULTS.comments, ...storedFields(comments.get(id)!), id });
      this.emit("comments", []);
    };
    this.comments.clear();
    readComments(comments.keys());
    comments.observeDeep((events) => readComments(changedIds(events)));
  }

  private read(root: Root, ids: Iterable<string>): void {
    const [entries, records] = [entriesOf(this.doc, root), this.records[root] as Map<string, unknown>];
    for (const id of ids) records.set(id, readRecord(root, id, entries.get(id)!));
  }

  private inCache(writing: Promise<unknown> | undefined): void {
    writing?.catch(() => this.emit("cacheFailed", []));
  }
}

function make(doc: Y.Doc, key: string, edits: Edit[]): Unsaved | undefined {
  let update: Uint8Array | undefined;
  const capture = (made: Uint8Array) => (update = made);
  doc.on("update", capture);
  doc.transact(() => edits.forEach((edit) => applyEdit(doc, edit)));
  doc.off("update", capture);
  return update && { key, update, edits };
}

const changedIds = (events: Y.YEvent<Y.AbstractType<unknown>>[]) => [
  ...new Set(events.flatMap((event) => (event.path.length ? `${event.path[0]}` : [...event.keys.keys()]))),
];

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
