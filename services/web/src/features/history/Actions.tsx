import { Bookmark, GitFork, RotateCcw } from "lucide-react";
import { type FormEvent, useState } from "react";
import { toast } from "sonner";
import { callAs, undoTurn } from "../../api/history";
import { messageOf } from "../../api/http";
import { useEditor, useEditorState } from "../../editor/context";
import { Dialog } from "../../ui/Dialog";
import { Problem } from "../../ui/Problem";
import { oneLine } from "../../ui/words";
import { closeHistory } from "./opening";

const complain = (error: unknown) => void toast(messageOf(error));

interface Props {
  revision: number;
  latest: number;
  name: string;
  onNamed: () => void;
}

/** All that the history can change. Each is a tool call like an agent's. */
export function Actions({ revision, latest, name, onNamed }: Props) {
  const editor = useEditor();
  const { canvasId, session } = editor;
  const isSaved = useEditorState((state) => state.status === "saved");
  const isLocked = useEditorState((state) => state.lock !== null);
  const [isNaming, setNaming] = useState(false);

  async function restore() {
    const { turnId } = await callAs<"restore_revision", { turnId: string }>("restore_revision", { canvasId, revision });
    closeHistory();
    toast(`Restored ${name ? `“${name}”` : `revision ${revision}`}.`, {
      duration: 10_000,
      action: { label: "Undo", onClick: () => void undoTurn(canvasId, turnId).catch(complain) },
    });
  }

  async function fork() {
    const made = await callAs<"fork_canvas", { canvasId: string }>("fork_canvas", { canvasId, at: revision });
    location.assign(`/c/${made.canvasId}`);
  }

  return (
    <>
      <button className="button quiet" onClick={() => setNaming(true)}>
        <Bookmark size={16} aria-hidden /> <span>{name ? "Rename" : "Name"}</span>
      </button>
      {!session.canvasId && (
        <button className="button quiet" onClick={() => fork().catch(complain)}>
          <GitFork size={16} aria-hidden /> <span>Fork</span>
        </button>
      )}
      <button
        className="button primary"
        disabled={revision === latest || !isSaved || isLocked}
        title={isLocked ? "An agent holds the lock." : undefined}
        onClick={() => restore().catch(complain)}
      >
        <RotateCcw size={16} aria-hidden /> <span>Restore</span>
      </button>
      {isNaming && <Naming {...{ revision, name }} onClose={() => (setNaming(false), onNamed())} />}
    </>
  );
}

function Naming({ revision, name, onClose }: { revision: number; name: string; onClose: () => void }) {
  const { canvasId } = useEditor();
  const [typed, setTyped] = useState(name);
  const [problem, setProblem] = useState<string>();
  function save(event: FormEvent) {
    event.preventDefault();
    if (oneLine(typed) === name) return onClose();
    callAs("name_revision", { canvasId, revision, name: oneLine(typed) }).then(onClose, (error) =>
      setProblem(messageOf(error)),
    );
  }
  return (
    <Dialog title={`Name revision ${revision}`} width={380} onClose={onClose}>
      <form className="stack" onSubmit={save}>
        <label className="field">
          <span>{name ? "Name (empty takes it away)" : "Name"}</span>
          <input className="input" maxLength={200} value={typed} onChange={(event) => setTyped(event.target.value)} />
        </label>
        <Problem>{problem}</Problem>
        <footer>
          <button className="button primary">Save</button>
        </footer>
      </form>
    </Dialog>
  );
}
