import { MessageCircle } from "lucide-react";
import { toast } from "sonner";
import { centreOf, clamp, onPage, rotated, rounded } from "../../model/geometry";
import type { Element, Point } from "../../model/records";
import type { Editor } from "../Editor";
import { registerCommands } from "../commands/registry";
import { showPoint } from "../framing";
import { registerTool } from "../tools";
import { ownKey } from "./describe";
import { type Comment, type Pin, type Thread, useTogether } from "./store";

registerTool({
  tool: "comment",
  label: "Comment",
  key: "c",
  icon: MessageCircle,
  writes: true,
  start: (editor, { page }, target) => ({
    move() {},
    end: () => startThread(editor, page, editor.element(target.id ?? "")),
  }),
});

registerCommands({
  id: "comment",
  label: "Add a comment",
  group: "Edit",
  icon: MessageCircle,
  keys: ["Shift+C"],
  writes: true,
  place: "menu",
  run(editor, at) {
    const [element] = editor.selected();
    startThread(editor, element ? onPage(element, element.kind === "arrow" ? [0.5, 0.5] : [1, 0]) : at, element);
  },
});

function startThread(editor: Editor, point: Point, element: Element | undefined): void {
  const fraction = (offset: number, length: number) => rounded(clamp(offset / length || 0, 0, 1));
  const [x, y] = element ? rotated(point, centreOf(element), -element.rotation) : point;
  const anchor: Point = element
    ? [fraction(x - element.x, element.width), fraction(y - element.y, element.height)]
    : [0, 0];
  const newPin = { page: editor.state.page, element: element?.id ?? null, anchor, x: point[0], y: point[1] };
  editor.set({ tool: "select" });
  useTogether.setState({ newPin, openThread: null });
}

/** A pin goes where its element goes. Once that is removed, it is where it was first put. */
export function placeOf(editor: Editor, pin: Pin): { page: string; point: Point; element?: Element } {
  const id = pin.element ?? "";
  const element = editor.element(id) ?? editor.replica.records.elements.get(id);
  if (!element || element.removed) return { page: pin.page, point: [pin.x, pin.y] };
  return { page: element.page, point: onPage(element, pin.anchor), element };
}

export function showThread(editor: Editor, thread: Thread): void {
  const { page, point } = placeOf(editor, thread);
  showPoint(editor, page, point);
  useTogether.setState({ openThread: thread.id, newPin: null });
}

export function watchComments(editor: Editor): void {
  const known = new Set<string>();
  editor.replica.on("comments", () => {
    const comments = [...editor.replica.comments.values()].filter((c) => !c.removed).sort((a, b) => a.time - b.time);
    const threads = new Map(
      comments.filter((c) => !c.thread).map((c): [string, Thread] => [c.id, { ...c, replies: [] }]),
    );
    for (const comment of comments) threads.get(comment.thread ?? "")?.replies.push(comment);
    useTogether.setState({ threads: [...threads.values()] });
    const fresh = comments.filter(({ id }) => !known.has(id) && known.add(id)).at(-1);
    const isLive = editor.state.status === "saved" || editor.state.status === "saving";
    if (fresh && isLive) announce(editor, fresh, threads.get(fresh.thread ?? fresh.id));
  });
}

function announce(editor: Editor, comment: Comment, thread: Thread | undefined): void {
  if (!thread || comment.authorId === ownKey(editor) || useTogether.getState().openThread === thread.id) return;
  toast(`${comment.author} ${comment.thread ? "replied" : "commented"}`, {
    id: "comment",
    description: Array.from(comment.body).slice(0, 120).join(""),
    action: { label: "Show", onClick: () => showThread(editor, thread) },
  });
}
