import { Lock as LockIcon } from "lucide-react";
import { useEffect, useState } from "react";
import { toast } from "sonner";
import { type Actor, callAs } from "../../api/history";
import { messageOf } from "../../api/http";
import type { Editor } from "../../editor/Editor";
import { useEditor, useEditorState } from "../../editor/context";

type Told = { holder: Actor; label: string | null; seconds: number } | null;

const DRAFTS =
  ":is(.properties, .picker, .layers, .pages, .top-bar, .variables, .animation-panel, .code-editor) :is(input, textarea)";

export function watchLock(editor: Editor): void {
  let expiry: number | undefined;
  function take(told: Told) {
    clearTimeout(expiry);
    editor.set({ lock: told && { ...told, until: performance.now() + told.seconds * 1000 } });
    if (told) expiry = window.setTimeout(take, told.seconds * 1000, null);
  }
  editor.connection.on("notice", (notice) => notice.type === "lock" && take(notice.lock as Told));
  // Offline, no one could unlock it. The server tells of it again on reconnecting.
  editor.connection.on("closed", () => take(null));

  // These keep what is typed as a draft. It is stopped at its first letter, so that none is refused once made.
  function typing(event: InputEvent) {
    const isDraft = event.target instanceof Element && event.target.matches(DRAFTS);
    if (!isDraft || !editor.state.lock || editor.hands.continueWith(event)) return;
    event.preventDefault();
    editor.sayLocked();
  }
  addEventListener("beforeinput", typing, true);
}

export function LockNotice() {
  const { canEdit, canvasId } = useEditor();
  const lock = useEditorState((state) => state.lock);
  if (!lock) return null;
  const unlock = () =>
    callAs("set_ui_lock", { canvasId, locked: false }).catch((error) => toast.error(messageOf(error)));
  return (
    <section className="panel lock-notice" aria-label="Lock">
      <LockIcon size={16} aria-hidden />
      <p role="status">
        <strong>{lock.holder.name}</strong> has locked the canvas{lock.label ? `: ${lock.label}` : "."}
      </p>
      <Countdown until={lock.until} />
      {canEdit && (
        <button className="button small" onClick={unlock}>
          Unlock
        </button>
      )}
    </section>
  );
}

function Countdown({ until }: { until: number }) {
  const [now, setNow] = useState(() => performance.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(performance.now()), 500);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.floor((until - now) / 1000));
  return (
    <span className="muted" role="timer" title="It then unlocks by itself">
      {Math.floor(seconds / 60)}:{`${seconds % 60}`.padStart(2, "0")}
    </span>
  );
}
