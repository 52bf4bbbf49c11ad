import { ChevronRight, Eye, LocateFixed } from "lucide-react";
import { useCallback, useEffect, useState } from "react";
import { toast } from "sonner";
import { type Proposal, decideProposal, keyOf, listProposals } from "../../api/history";
import { messageOf, request } from "../../api/http";
import type { Editor } from "../../editor/Editor";
import { fitted } from "../../editor/camera";
import { useEditor } from "../../editor/context";
import { freeScreen, goToPage } from "../../editor/framing";
import { useHistory } from "../../editor/panels/useHistory";
import { Avatar } from "../../editor/together/Avatar";
import { bounds, grown, union } from "../../model/geometry";
import { IconButton } from "../../ui/IconButton";
import { type Outcome, boardsOf, elementsOf, usePreview } from "./Preview";

/** The calls that wait for a person, one at a time and oldest first. */
export function Proposals() {
  const editor = useEditor();
  const { value: waiting = [] } = useHistory(useCallback(() => listProposals(editor.canvasId), [editor]));
  const [chosen, choose] = useState<string>();
  const at = Math.max(
    0,
    waiting.findIndex(({ id }) => id === chosen),
  );
  const proposal = waiting[at];
  if (!proposal) return null;
  const next = () => choose(waiting[(at + 1) % waiting.length]!.id);
  return <Card key={proposal.id} proposal={proposal} more={waiting.length - 1} onNext={next} />;
}

function Card({ proposal, more, onNext }: { proposal: Proposal; more: number; onNext: () => void }) {
  const [editor, { id, actor, summary }] = [useEditor(), proposal];
  const path = `/api/canvases/${editor.canvasId}/proposals/${id}`;
  const { value: outcome } = useHistory(useCallback(() => request<Outcome>(path), [path]));
  const [isPreviewed, setPreviewed] = useState(true);

  useEffect(() => {
    usePreview.setState({ outcome: isPreviewed ? outcome : undefined });
    editor.set({ marked: { ids: proposal.ids, tone: "loss" } });
    return () => (usePreview.setState({ outcome: undefined }), editor.set({ marked: null }));
  }, [editor, proposal, outcome, isPreviewed]);

  // Accepting a stale proposal drops it, and tells its agent why.
  const decide = (accept: boolean) =>
    decideProposal(editor.canvasId, id, accept).catch((error) => outcome?.stale || toast.error(messageOf(error)));
  return (
    <section className="panel proposal" aria-label="Proposal" aria-live="polite">
      <Avatar actorKey={keyOf(actor)} name={actor.name} isAgent={actor.kind === "agent"} />
      <div>
        <p>
          <strong>{actor.name}</strong> asks to {summary}.
          {more > 0 && <span className="muted"> {more} more waiting.</span>}
        </p>
        {outcome?.reason && <p className="note">“{outcome.reason}”</p>}
        {outcome?.stale && <p className="note">What it was about has changed, so it can no longer be done.</p>}
      </div>
      <footer>
        {outcome && placesOf(editor, outcome).length > 0 && (
          <>
            <IconButton small icon={LocateFixed} label="Show where" onClick={() => showWhere(editor, outcome)} />
            <IconButton
              small
              icon={Eye}
              label="Preview"
              aria-pressed={isPreviewed}
              onClick={() => setPreviewed(!isPreviewed)}
            />
          </>
        )}
        {more > 0 && <IconButton small icon={ChevronRight} label="Next proposal" onClick={onNext} />}
        {outcome?.stale ? (
          <button className="button" onClick={() => decide(true)}>
            Dismiss
          </button>
        ) : (
          <>
            <button className="button" onClick={() => decide(false)}>
              Reject
            </button>
            <button className="button primary" onClick={() => decide(true)}>
              Accept
            </button>
          </>
        )}
      </footer>
    </section>
  );
}

/** On pages that exist already. */
const placesOf = ({ state }: Editor, outcome: Outcome) =>
  [...elementsOf(outcome), ...boardsOf(outcome, state.page).map((board) => ({ ...board, rotation: 0 }))].filter(
    ({ page }) => state.pages.some(({ id }) => id === page),
  );

/** Under the card, which would otherwise cover half of a phone's view of it. */
function showWhere(editor: Editor, outcome: Outcome): void {
  const places = placesOf(editor, outcome);
  if (!places.some(({ page }) => page === editor.state.page)) goToPage(editor, places[0]!.page);
  const here = places.filter(({ page }) => page === editor.state.page);
  const [free, y] = [freeScreen(editor), document.querySelector(".asking")!.getBoundingClientRect().bottom];
  const room = { ...free, y, height: Math.max(80, free.y + free.height - y) };
  if (here.length) editor.set({ camera: fitted(grown(union(here.map(bounds)), 40), room) });
}
