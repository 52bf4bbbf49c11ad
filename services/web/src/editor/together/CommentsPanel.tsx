import { MessageCircle } from "lucide-react";
import { useState } from "react";
import { Empty } from "../../ui/Empty";
import { counted } from "../../ui/words";
import { useEditor, useEditorState } from "../context";
import { showSide } from "../panels/layout";
import { Byline, subjectOf } from "./Conversation";
import { placeOf, showThread } from "./comments";
import { type Thread, useTogether } from "./store";

const PAGE = 100;

/** The threads of a removed page go with it, and come back with it. */
export function usePresentThreads(): Thread[] {
  const editor = useEditor();
  const pages = useEditorState((state) => state.pages);
  const threads = useTogether((state) => state.threads);
  return threads.filter((thread) => pages.some(({ id }) => id === placeOf(editor, thread).page));
}

export function CommentsPanel() {
  const editor = useEditor();
  const [limit, setLimit] = useState(PAGE);
  const showsResolved = useTogether((state) => state.showsResolved);
  const present = usePresentThreads();
  const listed = present.filter(({ resolved }) => showsResolved || !resolved).reverse();
  const resolvedCount = present.filter(({ resolved }) => resolved).length;
  function open(thread: Thread) {
    if (innerWidth < 700) showSide(null);
    showThread(editor, thread);
  }
  return (
    <div className="threads">
      {resolvedCount > 0 && (
        <label className="check">
          <input
            type="checkbox"
            checked={showsResolved}
            onChange={() => useTogether.setState({ showsResolved: !showsResolved })}
          />
          Show {resolvedCount} resolved
        </label>
      )}
      {listed.length === 0 && (
        <Empty
          icon={MessageCircle}
          title="No open comments"
          action={
            editor.canEdit && (
              <button
                className="button small"
                onClick={() => {
                  if (innerWidth < 700) showSide(null);
                  editor.set({ tool: "comment" });
                }}
              >
                Add a comment
              </button>
            )
          }
        >
          {editor.canEdit && "Pin one to an element or a point. Agents read comments, and can fix what you point at."}
        </Empty>
      )}
      <ol>
        {listed.slice(0, limit).map((thread) => (
          <li key={thread.id}>
            <button onClick={() => open(thread)}>
              <Byline comment={thread} />
              <span className="excerpt" dir="auto">
                {thread.body.slice(0, 300)}
              </span>
              <span className="clipped muted">
                {thread.resolved && "Resolved · "}
                {thread.replies.length > 0 && `${counted(thread.replies.length + 1, "message")} · `}
                {subjectOf(editor, thread)}
              </span>
            </button>
          </li>
        ))}
      </ol>
      {listed.length > limit && (
        <button className="button small earlier" onClick={() => setLimit(limit * 2)}>
          Show earlier
        </button>
      )}
    </div>
  );
}
