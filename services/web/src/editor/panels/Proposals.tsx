import { useCallback, useEffect } from "react";
import { toast } from "sonner";
import { decideProposal, keyOf, listProposals } from "../../api/history";
import { messageOf } from "../../api/http";
import { useEditor } from "../context";
import { Avatar } from "../together/Avatar";
import { useHistory } from "./useHistory";

/** The oldest call that waits for a person, with what it would remove marked on the canvas. */
export function Proposals() {
  const editor = useEditor();
  const { value } = useHistory(useCallback(() => listProposals(editor.canvasId), [editor]));
  const [proposal, ...rest] = value ?? [];

  useEffect(() => {
    if (!proposal) return;
    editor.set({ marked: { ids: proposal.ids, tone: "loss" } });
    return () => editor.set({ marked: null });
  }, [editor, proposal]);

  if (!proposal) return null;
  const decide = (accept: boolean) =>
    decideProposal(editor.canvasId, proposal.id, accept).catch((error) => toast.error(messageOf(error)));
  return (
    <section className="panel proposal" aria-label="Proposal" aria-live="polite">
      <Avatar actorKey={keyOf(proposal.actor)} name={proposal.actor.name} isAgent />
      <p>
        <strong>{proposal.actor.name}</strong> asks to {proposal.summary}.
        {rest.length > 0 && <span className="muted"> {rest.length} more waiting.</span>}
      </p>
      <button className="button" onClick={() => decide(false)}>
        Reject
      </button>
      <button className="button primary" onClick={() => decide(true)}>
        Accept
      </button>
    </section>
  );
}
