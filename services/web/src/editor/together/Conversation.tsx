import { Check, RotateCcw, Trash2 } from "lucide-react";
import { nanoid } from "nanoid";
import { useEffect, useRef, useState } from "react";
import { toast } from "sonner";
import { callAs } from "../../api/history";
import { messageOf } from "../../api/http";
import { titleOf } from "../../model/records";
import { IconButton } from "../../ui/IconButton";
import { Problem } from "../../ui/Problem";
import { timeAgo } from "../../ui/words";
import type { Editor } from "../Editor";
import { useEditor } from "../context";
import { Avatar } from "./Avatar";
import { placeOf } from "./comments";
import { ownKey } from "./describe";
import { type Comment, type Pin, type Thread, useTogether } from "./store";

const MAX_COMMENT = 3000;

/** What was typed outlasts a closed bubble. Its request id makes a second try safe (rule A4). */
const drafts = new Map<string, { text: string; requestId: string }>();

export function subjectOf(editor: Editor, pin: Pin): string {
  const { element } = placeOf(editor, pin);
  return element ? `On “${titleOf(element)}”` : pin.element ? "On a removed element" : "On the page";
}

export function NewThread({ pin }: { pin: Pin }) {
  const editor = useEditor();
  const { page, element, anchor, x, y } = pin;
  async function send(text: string, requestId: string) {
    const place = element === null ? { page, x, y } : { element, anchor };
    await callAs("add_comment", { canvasId: editor.canvasId, text, requestId, ...place });
    useTogether.setState({ newPin: null });
  }
  return (
    <>
      <header className="clipped muted">{subjectOf(editor, pin)}</header>
      <Composer draftKey="" label="Comment" send={send} />
    </>
  );
}

export function Conversation({ thread }: { thread: Thread }) {
  const editor = useEditor();
  const { canvasId, canEdit } = editor;
  const { id, resolved, replies } = thread;
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => void list.current?.scrollTo(0, replies.length && list.current.scrollHeight), [replies.length]);
  const failed = (error: unknown) => toast.error(messageOf(error));
  const toggle = () =>
    callAs("resolve_comment", { canvasId, id, resolved: !resolved }).then(
      () => resolved || useTogether.setState({ openThread: null }),
      failed,
    );
  const isOwn = (comment: Comment) => comment.authorId === ownKey(editor);
  return (
    <>
      <header>
        <span className="clipped muted">{subjectOf(editor, thread)}</span>
        {resolved && <span className="badge">Resolved</span>}
        {canEdit && (
          <IconButton
            small
            icon={resolved ? RotateCcw : Check}
            label={resolved ? "Reopen" : "Resolve"}
            onClick={toggle}
          />
        )}
      </header>
      <ol ref={list} tabIndex={0} aria-label="Messages" aria-live="polite">
        {[thread, ...replies].map((comment) => (
          <li key={comment.id}>
            <Byline comment={comment} />
            {canEdit && isOwn(comment) && (comment !== thread || replies.every(isOwn)) && (
              <IconButton
                small
                icon={Trash2}
                label="Remove this comment"
                onClick={() => callAs("remove_comment", { canvasId, id: comment.id }).catch(failed)}
              />
            )}
            <p dir="auto">{comment.body}</p>
          </li>
        ))}
      </ol>
      {canEdit && (
        <Composer
          draftKey={id}
          label="Reply"
          send={(text, requestId) => callAs("reply_to_comment", { canvasId, id, text, requestId })}
        />
      )}
    </>
  );
}

export const Byline = ({ comment: { author, authorId, byAgent, time } }: { comment: Comment }) => (
  <span className="byline">
    <Avatar actorKey={authorId} name={author} isAgent={byAgent} />
    <strong className="clipped">{author}</strong>
    <span className="muted">{timeAgo(time)}</span>
  </span>
);

interface ComposerProps {
  draftKey: string;
  label: string;
  send: (text: string, requestId: string) => Promise<unknown>;
}

function Composer({ draftKey, label, send }: ComposerProps) {
  const [text, setText] = useState(drafts.get(draftKey)?.text ?? "");
  const [problem, setProblem] = useState("");
  const [isSending, setSending] = useState(false);
  const listener = useTogether(({ agents }) => agents.find(({ waiting }) => waiting)?.actor.name);
  async function submit() {
    if (!text.trim() || isSending) return;
    setSending(true);
    try {
      await send(text.toWellFormed(), drafts.get(draftKey)!.requestId);
      drafts.delete(draftKey);
      setText("");
      setProblem("");
    } catch (error) {
      setProblem(`Not sent. ${messageOf(error)}`);
    }
    setSending(false);
  }
  return (
    <div className="composer">
      <textarea
        className="input"
        dir="auto"
        rows={2}
        aria-label={label}
        placeholder={`${label}…`}
        maxLength={MAX_COMMENT}
        readOnly={isSending}
        value={text}
        onChange={({ currentTarget: { value } }) => {
          drafts.set(draftKey, { text: value, requestId: nanoid() });
          setText(value);
        }}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          void submit();
        }}
      />
      <Problem>{problem}</Problem>
      <span className="clipped muted">{listener ? `${listener} is listening` : "Write @assistant to ask it"}</span>
      <button className="button small primary" disabled={!text.trim() || isSending} onClick={submit}>
        Send
      </button>
    </div>
  );
}
