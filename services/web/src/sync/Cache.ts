import { type IDBPDatabase, openDB } from "idb";
import * as Y from "yjs";
import type { Edit } from "./edits";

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

interface Loaded {
  epoch: string | undefined;
  received: Uint8Array[];
  unsaved: Unsaved[];
  redoStack: RedoStack;
}

/** When an edit was made, in microseconds. */
export const timeOf = (unsaved: Unsaved) => parseInt(unsaved.key);

const COMPACT_AT = 200;

/**
 * A canvas in IndexedDB: what the server sent, apart from what it has yet to store.
 * Keeping the two apart means that a refused edit can be dropped without losing any other.
 */
export class Cache {
  private constructor(private readonly database: IDBPDatabase) {}

  static async open(name: string): Promise<Cache> {
    const upgrade = (database: IDBPDatabase) => {
      database.createObjectStore("received", { autoIncrement: true });
      database.createObjectStore("unsaved", { keyPath: "key" });
      database.createObjectStore("meta");
    };
    return new Cache(await openDB(name, 1, { upgrade }));
  }

  /** Fill an empty document with what the server sent. */
  async load(doc: Y.Doc): Promise<Loaded> {
    const transaction = this.database.transaction(["received", "unsaved", "meta"], "readwrite");
    const received = transaction.objectStore("received");
    const updates: Uint8Array[] = await received.getAll();
    doc.transact(() => updates.forEach((update) => Y.applyUpdate(doc, update)));
    if (updates.length > COMPACT_AT) {
      void received.clear();
      void received.add(Y.encodeStateAsUpdate(doc));
    }
    const meta = transaction.objectStore("meta");
    const [epoch, redoStack = []] = [await meta.get("epoch"), await meta.get("redoStack")];
    return { epoch, received: updates, unsaved: await transaction.objectStore("unsaved").getAll(), redoStack };
  }

  setRedoStack(stack: RedoStack): Promise<unknown> {
    return this.database.put("meta", stack, "redoStack");
  }

  async replaceUnsaved(old: Unsaved[], remade: Unsaved[]): Promise<void> {
    const transaction = this.database.transaction("unsaved", "readwrite");
    for (const { key } of old) void transaction.store.delete(key);
    for (const unsaved of remade) void transaction.store.put(unsaved);
    await transaction.done;
  }

  addUnsaved(unsaved: Unsaved): Promise<unknown> {
    return this.database.put("unsaved", unsaved);
  }

  /** Move on in one step, so that a reload never finds an edit in neither store. */
  async settle(received: Uint8Array[], done: Unsaved[]): Promise<void> {
    const transaction = this.database.transaction(["received", "unsaved"], "readwrite");
    if (received.length) void transaction.objectStore("received").add(Y.mergeUpdates(received));
    for (const { key } of done) void transaction.objectStore("unsaved").delete(key);
    await transaction.done;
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
