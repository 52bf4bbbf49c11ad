import { toast } from "sonner";
import { type Direction, takeStep } from "../../api/history";
import { Refusal, messageOf } from "../../api/http";
import { type Unsaved, type Withdrawn, timeOf } from "../../sync/Cache";
import type { Edit } from "../../sync/edits";
import type { Editor } from "../Editor";
import { describe, describeEdits, describeKept, nameOf } from "./describe";
import { lightUp } from "./store";

/** As on the server, which makes one turn of a burst of typing (rule U1). In microseconds. */
const TYPING_PAUSE = 2_000_000;
const VERBS = { undo: "Undid", redo: "Redid" };

/** Presses that wait their turn, each with the time of the last edit made before it. */
const presses: { direction: Direction; after: number }[] = [];

export const say = (message: string, description?: string) =>
  toast(message, { id: "undo", description, duration: description ? 10_000 : 3000 });

/** Presses and edits take effect in the order of making, however fast they come and however slow the server is. */
export async function press(editor: Editor, direction: Direction): Promise<void> {
  if (!editor.canEdit || editor.state.preview.size) return;
  if (presses.push({ direction, after: editor.replica.made }) > 1) return;
  try {
    for (let next; (next = presses[0]); presses.shift()) {
      editor.connection.holdAfter(next.after);
      await savedOrOffline(editor, next.after);
      await step(editor, next.direction, next.after);
    }
  } finally {
    presses.length = 0;
    editor.connection.holdAfter(Infinity);
  }
}

function savedOrOffline({ connection, replica, store }: Editor, time: number): Promise<void> {
  return new Promise((resolve) => {
    const check = (status = store.getState().status) => {
      const [first] = replica.unsaved;
      if (status !== "offline" && (status === "connecting" || (first && timeOf(first) <= time))) return;
      connection.off("status", check);
      resolve();
    };
    connection.on("status", check);
    check();
  });
}

async function step(editor: Editor, direction: Direction, after: number): Promise<void> {
  const { replica } = editor;
  const withdrawn = replica.redoStack.at(-1);
  if (direction === "redo" && withdrawn) return remake(editor, withdrawn);
  if (editor.state.status === "offline") {
    const end = replica.unsaved.findLastIndex((unsaved) => timeOf(unsaved) <= after) + 1;
    if (direction === "undo" && end) return withdraw(editor, end);
    return void say(`Nothing more to ${direction} while offline`, "What is already saved needs the server.");
  }
  try {
    const { turn, ...outcome } = await whileConnected(editor, takeStep(editor.canvasId, direction));
    const stack = replica.redoStack;
    if (stack.length) replica.setRedoStack(direction === "undo" ? [...stack, null] : stack.slice(0, -1));
    const whose = nameOf(editor, turn.actor) === "You" ? "your edit" : `${turn.actor.name}'s turn`;
    const verb = outcome.changed ? VERBS[direction] : `Nothing was left to ${direction} of`;
    say(`${verb} ${whose}: ${describe(turn)}`, describeKept(editor, outcome));
    lightUp(outcome.ids, "var(--accent)");
  } catch (error) {
    if (direction === "redo" && error instanceof Refusal) replica.setRedoStack(replica.redoStack.slice(0, -1));
    say(messageOf(error));
  }
}

/** On a dead line a request can hang for minutes, and later edits must not wait for it. */
function whileConnected<Answer>({ connection }: Editor, request: Promise<Answer>): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const closed = () => reject(new Error("The line dropped."));
    connection.on("closed", closed);
    request.then(resolve, reject).finally(() => connection.off("closed", closed));
  });
}

function withdraw(editor: Editor, end: number): void {
  const { replica } = editor;
  let start = end - 1;
  while (start && isOneBurst(replica.unsaved[start - 1]!, replica.unsaved[start]!)) start--;
  const taken = replica.unsaved.slice(start, end);
  const edits = taken.flatMap((unsaved) => unsaved.edits);
  replica.withdraw(start, end);
  const left = edits.map((edit) => presentValues(editor, edit));
  replica.setRedoStack([...replica.redoStack, { edits, left, update: taken[0]!.update }]);
  say(`Undid your edit: ${describeEdits(edits)}`);
}

function isOneBurst(earlier: Unsaved, later: Unsaved): boolean {
  const [[first, ...rest], [second, ...more]] = [earlier.edits, later.edits];
  const opens = first?.type === "text" || (first?.type === "create" && first.fields.kind === "text");
  const continues = second?.type === "text" && second.id === first?.id;
  return opens && continues && !rest.length && !more.length && timeOf(later) - timeOf(earlier) < TYPING_PAUSE;
}

function remake(editor: Editor, { edits, left }: Withdrawn): void {
  const { replica } = editor;
  const safe = edits.filter((edit, index) => presentValues(editor, edit) === left[index]);
  const stack = replica.redoStack.slice(0, -1);
  replica.setRedoStack(stack);
  replica.edit(safe, stack);
  for (const waiting of presses) waiting.after = replica.made;
  const kept = safe.length < edits.length ? "Kept what someone has changed since." : undefined;
  say(`${safe.length ? "Redid" : "Nothing was left to redo of"} your edit: ${describeEdits(edits)}`, kept);
}

function presentValues({ replica }: Editor, edit: Edit): string {
  const record = replica.records[edit.root].get(edit.id) as Record<string, unknown> | undefined;
  return edit.type === "set" ? JSON.stringify(Object.keys(edit.fields).map((name) => record?.[name])) : "";
}

/** The line can drop between the server's storing an edit and its saying so. Such an edit comes back. */
export function watchWithdrawn({ connection, replica }: Editor): void {
  connection.on("status", (status) => {
    if ((status !== "saved" && status !== "saving") || !replica.redoStack.some((entry) => entry?.update)) return;
    const isBack = (entry: Withdrawn | null) => entry?.update && replica.holds(entry.update);
    const back = replica.redoStack.filter(isBack);
    replica.setRedoStack(replica.redoStack.filter((e) => !isBack(e)).map((e) => e && { ...e, update: null }));
    if (back[0])
      say(
        `An edit that you undid offline is back: ${describeEdits(back[0].edits)}`,
        "It had been saved. Undo it again.",
      );
  });
}
