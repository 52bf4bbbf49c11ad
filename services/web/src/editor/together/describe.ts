import { type Actor, type Turn, type Undone, keyOf } from "../../api/history";
import { instance } from "../../api/http";
import { titleOf } from "../../model/records";
import type { Edit } from "../../sync/edits";
import { counted, wordsFor } from "../../ui/words";
import type { Editor } from "../Editor";

type Summary = Omit<Turn, "id" | "actor" | "time" | "revision">;

const NOUNS: Record<string, string> = { pages: "page", boards: "board", animations: "animation" };
const MOVES = ["x", "y", "waypoints"];
const PHRASES: [RegExp, string][] = [
  [/^text$/, "Edited text"],
  [/^(cell|row|column):/, "Edited a table"],
  [/^(start|track|position|duration)$/, "Changed the timing"],
  [/^(method|ease|properties|fromProperties|keyframes|position|duration)$/, "Changed an animation"],
  [/^z$/, "Changed the order"],
  [/^groups$/, "Changed grouping"],
  [/^(from|to|fromAnchor|toAnchor|waypoints)$/, "Changed an arrow"],
];
const NAMED = 3;

export const ownKey = (editor: Editor) => keyOf({ user: editor.session.user, instance });

export const nameOf = (editor: Editor, actor: Actor) => (keyOf(actor) === ownKey(editor) ? "You" : actor.name);

/** An actor's label ends in its instance, which means nothing to a person. */
export const withoutInstance = (words: string) => words.replace(/(?<=\S)#[^#\s]+(?!.*#)/, "");

export function describe(turn: Summary): string {
  const { label, tool, added = 0, changed = 0, removed = 0, comments, fields = [], roots = [] } = turn;
  if (label) return label;
  if (tool === "import_file") return "Imported a file";
  if (comments && !(added + changed + removed))
    return (
      { resolve_comment: "Resolved or reopened a thread", remove_comment: "Removed a comment" }[`${tool}`] ??
      "Commented"
    );
  const noun = NOUNS[roots[0] ?? ""];
  const things = (count: number) =>
    noun && count === 1 ? `${noun.startsWith("a") ? "an" : "a"} ${noun}` : counted(count, noun ? "item" : "element");
  // The typing that follows a new text is part of its turn.
  const isTyped = fields.length === 1 && fields[0] === "text" && !tool;
  if (added) return `Added ${things(added)}${(changed && !isTyped) || removed ? ", and more" : ""}`;
  if (removed) return `Removed ${things(removed)}${changed ? ", and more" : ""}`;
  if (roots[0] === "settings" && changed === 1) return `Changed the canvas's ${fields.join(", ")}`;
  if (fields.every((field) => MOVES.includes(field)) && fields[0] !== "waypoints") return `Moved ${things(changed)}`;
  if (fields.includes("rotation")) return `Rotated ${things(changed)}`;
  const phrase = PHRASES.find(([pattern]) => fields.every((field) => pattern.test(field)));
  if (phrase) return phrase[1];
  if (fields.includes("width") || fields.includes("height")) return `Resized ${things(changed)}`;
  return `Changed ${fields.map(wordsFor).join(", ")}`;
}

/** The same words for edits that the server has not seen. */
export function describeEdits(edits: Edit[]): string {
  const count = (test: (edit: Edit) => unknown) => new Set(edits.filter(test).map(({ id }) => id)).size;
  const added = count((edit) => edit.type === "create" || (edit.type === "set" && edit.fields.removed === false));
  const removed = count((edit) => edit.type === "set" && edit.fields.removed);
  return describe({
    added,
    removed,
    changed: count(() => true) - added - removed,
    fields: [...new Set(edits.flatMap((edit) => (edit.type === "text" ? ["text"] : Object.keys(edit.fields))))],
    roots: edits.map(({ root }) => root).filter((root) => root !== "elements"),
  });
}

export function describeKept(editor: Editor, { kept, moreKept = 0 }: Undone): string | undefined {
  const { records, comments } = editor.replica;
  const title = (id: string) => {
    const element = records.elements.get(id);
    const other = records.pages.get(id) ?? records.boards.get(id) ?? records.settings.get(id);
    return `“${element ? titleOf(element) : other?.name || comments.get(id)?.body.slice(0, 40) || id}”`;
  };
  const why = (reason: string) => (reason.endsWith("built on it") ? "later work rests on it" : withoutInstance(reason));
  const lines = [...new Set(kept.map(({ id, reason }) => `${title(id)} (${why(reason)})`))];
  const more = Math.max(0, lines.length - NAMED) + moreKept;
  return lines.length ? `Kept ${lines.slice(0, NAMED).join(", ")}${more ? ` and ${more} more` : ""}.` : undefined;
}
