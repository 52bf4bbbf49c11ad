import { type IDBPDatabase, openDB } from "idb";
import { decodeAny, encodeAny, fromBase64, toBase64 } from "lib0/buffer";
import * as Y from "yjs";
import type { Edit } from "./edits";
import { applyUpdates } from "./updates";

/** A local edit that the server has not yet reported stored. */
export interface Unsaved {
  /** Sorts in the order of making. */
  key: string;
  update: Uint8Array;
  edits: Edit[];
}

/** Edits that were undone before the server had them, kept for redo. */
export interface Withdrawn {
  edits: Edit[];
  /** The fields that each edit sets, as the undo left them. */
  left: string[];
  /** The last of the updates, in case it did reach the server. */
  update: Uint8Array | null;
}

/** The next to redo is last. A null stands for an undo that went through the log. */
export type RedoStack = (Withdrawn | null)[];

/** What an edit, an undo or a redo does to the cache. */
interface LocalChange {
  added?: Unsaved[];
  /** Keys. */
  dropped?: string[];
  redoStack?: RedoStack;
}

interface Loaded {
  epoch: string | undefined;
  received: Uint8Array[];
  unsaved: Unsaved[];
  redoStack: RedoStack;
}

/** When an edit was made, in microseconds. */
export const timeOf = (unsaved: Unsaved) => parseInt(unsaved.key);

const COMPACT_AT = 500;

/**
 * A canvas in IndexedDB: what the server sent, apart from what it has yet to store.
 * Keeping the two apart means that a refused edit can be dropped without losing any other.
 */
export class Cache {
  private readonly unfinished = new Set<LocalChange>();

  private constructor(private readonly database: IDBPDatabase) {
    // Leaving the page aborts its transactions. localStorage is written at once, so a last edit goes there.
    addEventListener("pagehide", () => {
      if (!this.unfinished.size) return;
      const changes = [...takeRescued(database.name), ...this.unfinished];
      localStorage.setItem(database.name, toBase64(encodeAny(changes)));
    });
  }

  static async open(name: string): Promise<Cache> {
    const upgrade = (database: IDBPDatabase) => {
      database.createObjectStore("received", { autoIncrement: true });
      database.createObjectStore("unsaved", { keyPath: "key" });
      database.createObjectStore("meta");
    };
    const cache = new Cache(await openDB(name, 1, { upgrade }));
    await Promise.all(takeRescued(name).map((change) => cache.write(change)));
    return cache;
  }

  /** Fill an empty document with what the server sent. */
  async load(doc: Y.Doc): Promise<Loaded> {
    const transaction = this.database.transaction(["received", "unsaved", "meta"], "readwrite");
    const received = transaction.objectStore("received");
    // A row has one update, or several that came together.
    const updates: Uint8Array[] = (await received.getAll()).flat();
    applyUpdates(doc, updates);
    if (updates.length > COMPACT_AT) {
      void received.clear();
      void received.add(Y.encodeStateAsUpdate(doc));
    }
    const meta = transaction.objectStore("meta");
    const [epoch, redoStack = []] = [await meta.get("epoch"), await meta.get("redoStack")];
    return { epoch, received: updates, unsaved: await transaction.objectStore("unsaved").getAll(), redoStack };
  }

  unsaved(): Promise<Unsaved[]> {
    return this.database.getAll("unsaved");
  }

  async write(change: LocalChange): Promise<void> {
    this.unfinished.add(change);
    const transaction = this.database.transaction(["unsaved", "meta"], "readwrite");
    for (const key of change.dropped ?? []) void transaction.objectStore("unsaved").delete(key);
    for (const unsaved of change.added ?? []) void transaction.objectStore("unsaved").put(unsaved);
    if (change.redoStack) void transaction.objectStore("meta").put(change.redoStack, "redoStack");
    await transaction.done;
    this.unfinished.delete(change);
  }

  /** Move on in one step, so that a reload never finds an edit in neither store. */
  async settle(received: Uint8Array[], done: Unsaved[]): Promise<void> {
    const transaction = this.database.transaction(["received", "unsaved"], "readwrite");
    if (received.length) void transaction.objectStore("received").add(received);
    for (const { key } of done) void transaction.objectStore("unsaved").delete(key);
    await transaction.done;
  }

  setEpoch(epoch: string): Promise<unknown> {
    return this.database.put("meta", epoch, "epoch");
  }

  /** Start again from the server's whole document, with the unsaved edits as they were made again on it. */
  async restart(epoch: string, document: Uint8Array, old: Unsaved[], remade: Unsaved[]): Promise<void> {
    const transaction = this.database.transaction(["received", "unsaved", "meta"], "readwrite");
    void transaction.objectStore("received").clear();
    void transaction.objectStore("received").add(document);
    void transaction.objectStore("meta").put(epoch, "epoch");
    for (const { key } of old) void transaction.objectStore("unsaved").delete(key);
    for (const unsaved of remade) void transaction.objectStore("unsaved").put(unsaved);
    await transaction.done;
  }
}

function takeRescued(name: string): LocalChange[] {
  const rescued = localStorage.getItem(name);
  localStorage.removeItem(name);
  return rescued ? decodeAny(fromBase64(rescued)) : [];
}
