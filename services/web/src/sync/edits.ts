import { simpleDiffString } from "lib0/diff";
import * as Y from "yjs";
import { type Fields, type Point, type Root, defaultsOf } from "../model/records";

/** An edit in terms of fields. Unlike a Yjs update, it can be made again on another document. */
export type Edit =
  | { type: "create"; root: Root; id: string; fields: Fields }
  | { type: "set"; root: Root; id: string; fields: Fields }
  | { type: "text"; root: "elements"; id: string; before: string; after: string };

export type Entry = Y.Map<unknown>;

export const entriesOf = (doc: Y.Doc, root: Root) => doc.getMap<Entry>(root);

export function storedFields(entry: Entry, fields: Fields = {}): Fields {
  entry.forEach((value, name) => {
    if (name !== "pos") fields[name] = value instanceof Y.AbstractType ? value.toJSON() : value;
    else if (value) {
      fields.x = (value as Point)[0];
      fields.y = (value as Point)[1];
    }
  });
  return fields;
}

export function readRecord(root: Root, id: string, entry: Entry): Fields {
  const record = storedFields(entry, defaultsOf(root, entry.get("kind")));
  record.id = id;
  return record;
}

export function applyEdit(doc: Y.Doc, edit: Edit): void {
  const entries = entriesOf(doc, edit.root);
  if (edit.type === "create" && !entries.has(edit.id)) {
    const entry = entries.set(edit.id, new Y.Map<unknown>([["id", edit.id]]));
    const { text, ...fields } = edit.fields;
    if (edit.root === "elements") entry.set("text", new Y.Text(typeof text === "string" ? text : ""));
    setFields(entry, fields);
  }
  const entry = entries.get(edit.id);
  if (entry && edit.type === "set") setFields(entry, edit.fields);
  if (entry && edit.type === "text") editText(entry.get("text") as Y.Text, edit.before, edit.after);
}

function setFields(entry: Entry, { x, y, ...fields }: Fields): void {
  if (x !== undefined || y !== undefined) {
    const [oldX, oldY] = (entry.get("pos") ?? []) as unknown[];
    fields.pos = [x ?? oldX, y ?? oldY];
  }
  for (const [name, value] of Object.entries(fields)) {
    if (JSON.stringify(entry.get(name)) !== JSON.stringify(value)) entry.set(name, value);
  }
}

/** Turn `before` into `after`, in a text that others may have changed since. */
function editText(text: Y.Text, before: string, after: string): void {
  const now = text.toString();
  if (now === after) return;
  const { index, remove, insert } = simpleDiffString(before, after);
  const [start, end] = [movedPosition(index, before, now), movedPosition(index + remove, before, now)];
  if (now.slice(start, end) === before.slice(index, index + remove)) text.delete(start, end - start);
  text.insert(start, insert);
}

/** Where a position in `before` has got to in `after`. */
export function movedPosition(position: number, before: string, after: string): number {
  const { index, remove, insert } = simpleDiffString(before, after);
  return position <= index ? position : Math.max(index, position - remove) + insert.length;
}
