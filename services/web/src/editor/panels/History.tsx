import { Bot, User } from "lucide-react";
import { useCallback, useState } from "react";
import { toast } from "sonner";
import { type Turn, type Undone, listTurns, undoTurn } from "../../api/history";
import { instance, messageOf } from "../../api/http";
import { titleOf } from "../../model/records";
import { counted, timeAgo } from "../../ui/words";
import type { Editor } from "../Editor";
import { useEditor, useEditorState } from "../context";
import { useHistory } from "./useHistory";

const [PAGE, MOST] = [50, 1000];

export function History() {
  const { canvasId } = useEditor();
  const [limit, setLimit] = useState(PAGE);
  const { value, failed } = useHistory(useCallback(() => listTurns(canvasId, limit), [canvasId, limit]));
  const turns = value?.filter(({ tool }) => tool !== "create_canvas");
  return (
    <section className="panel history" aria-label="History">
      <h2>History</h2>
      {failed && <p className="muted">The history cannot be loaded just now.</p>}
      {turns?.length === 0 && (
        <p className="muted">Each edit, by a person or an agent, appears here and can be undone.</p>
      )}
      <ol>
        {turns?.map((turn) => (
          <TurnRow key={turn.id} turn={turn} />
        ))}
        {value?.length === limit && limit < MOST && (
          <li>
            <button className="button small" onClick={() => setLimit(Math.min(MOST, limit * 2))}>
              Show earlier
            </button>
          </li>
        )}
      </ol>
    </section>
  );
}

function TurnRow({ turn }: { turn: Turn }) {
  const editor = useEditor();
  // Undo keeps what people built on a turn, so it must not run ahead of edits that the server has yet to see.
  const isSaved = useEditorState((state) => state.status === "saved");
  const { actor, undoneBy } = turn;
  const who = actor.user === editor.session.user && actor.instance === instance ? "You" : actor.name;
  const Icon = actor.kind === "agent" ? Bot : User;
  const toggle = () =>
    undoTurn(editor.canvasId, undoneBy ?? turn.id).then(
      (outcome) =>
        toast(`${undoneBy ? "Redid" : "Undid"}: ${describe(turn)}`, { description: keptText(editor, outcome) }),
      (error) => toast.error(messageOf(error)),
    );
  return (
    <li data-turn={turn.id} data-kind={actor.kind} data-undone={Boolean(undoneBy)}>
      <span className="avatar">
        <Icon size={15} aria-hidden />
      </span>
      <div>
        <p className="clipped what" title={describe(turn)}>
          {describe(turn)}
        </p>
        <p className="clipped muted">
          {who} · {timeAgo(turn.time)}
        </p>
      </div>
      <button className="button small" disabled={!isSaved} onClick={toggle}>
        {undoneBy ? "Redo" : "Undo"}
      </button>
    </li>
  );
}

function describe({ label, tool, added, changed, removed, fields = [] }: Turn): string {
  if (label) return label;
  if (tool === "import_file") return "Imported a file";
  if (added) return `Added ${counted(added, "element")}${changed || removed ? ", and more" : ""}`;
  if (removed) return `Removed ${counted(removed, "element")}${changed ? ", and more" : ""}`;
  if (fields.every((field) => field === "text")) return "Edited text";
  if (fields.every((field) => ["x", "y", "waypoints"].includes(field)))
    return `Moved ${counted(changed ?? 0, "element")}`;
  return fields.includes("width") || fields.includes("height") ? "Resized" : `Changed ${fields.join(", ")}`;
}

function keptText(editor: Editor, { kept }: Undone): string | undefined {
  const names = [...new Set(kept.map(({ id }) => id))].map((id) => {
    const element = editor.replica.records.elements.get(id);
    return `“${element ? titleOf(element) : id}”`;
  });
  const more = names.length > 3 ? ` and ${names.length - 3} more` : "";
  return names.length ? `Kept, because of later edits: ${names.slice(0, 3).join(", ")}${more}.` : undefined;
}
