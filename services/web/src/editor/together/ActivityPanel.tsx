import { History } from "lucide-react";
import { useCallback, useEffect, useReducer, useState } from "react";
import { type Turn, type TurnDetails, keyOf, listTurns, readTurn, undoTurn } from "../../api/history";
import { messageOf } from "../../api/http";
import { makesAgents } from "../../api/session";
import { Empty } from "../../ui/Empty";
import { counted, timeAgo } from "../../ui/words";
import { useEditor, useEditorState } from "../context";
import { showElements } from "../framing";
import { useHistory } from "../panels/useHistory";
import { Avatar } from "./Avatar";
import { Calls } from "./Calls";
import { describe, describeKept, nameOf } from "./describe";
import { lightUp, useTogether } from "./store";
import { say } from "./undo";

const [PAGE, MOST] = [50, 1000];

export function ActivityPanel() {
  const { canvasId, session } = useEditor();
  const [limit, setLimit] = useState(PAGE);
  const [opened, setOpened] = useState<string>();
  const [pointed, setPointed] = useState<string>();
  const isOffline = useEditorState((state) => state.status === "offline");
  const { value, failed } = useHistory(useCallback(() => listTurns(canvasId, limit), [canvasId, limit]));
  const [, tick] = useReducer((minutes: number) => minutes + 1, 0);
  useEffect(() => {
    const timer = setInterval(tick, 60_000); // Or "just now" would stay for ever.
    return () => clearInterval(timer);
  }, []);
  const turns = value?.filter(({ tool }) => tool !== "create_canvas");
  return (
    <div className="activity">
      {(failed || isOffline) && (
        <p className="muted note">Activity cannot be brought up to date while the server is away.</p>
      )}
      {turns?.length === 0 && (
        <Empty
          icon={History}
          title="Nothing has happened yet"
          action={
            makesAgents(session) && (
              <a className="button small" href="/agents">
                Connect an agent
              </a>
            )
          }
        >
          Each edit, by a person or an agent, appears here and can be undone.
        </Empty>
      )}
      <ol onPointerLeave={() => setPointed(undefined)}>
        {turns?.map((turn) => (
          <TurnRow
            key={turn.id}
            turn={turn}
            isOpen={turn.id === opened}
            isHighlighted={turn.id === (pointed ?? opened)}
            onPoint={() => setPointed(turn.id)}
            onToggle={() => setOpened(turn.id === opened ? undefined : turn.id)}
          />
        ))}
      </ol>
      {value?.length === limit && limit < MOST && (
        <button className="button small earlier" onClick={() => setLimit(Math.min(MOST, limit * 2))}>
          Show earlier
        </button>
      )}
    </div>
  );
}

interface RowProps {
  turn: Turn;
  isOpen: boolean;
  isHighlighted: boolean;
  onPoint: () => void;
  onToggle: () => void;
}

function TurnRow({ turn, isOpen, isHighlighted, onPoint, onToggle }: RowProps) {
  const editor = useEditor();
  const { actor, undoneBy, calls } = turn;
  const details = useDetails(turn, isOpen || isHighlighted);
  const [kept, setKept] = useState<string>();
  // Undo keeps what people built on a turn, so it must not run ahead of edits that the server has yet to see.
  const isSaved = useEditorState((state) => state.status === "saved");

  useEffect(() => {
    if (!isHighlighted || !details) return;
    useTogether.setState({ highlighted: details.ids });
    return () => useTogether.setState({ highlighted: [] });
  }, [isHighlighted, details]);
  useEffect(() => void (isOpen && details && showElements(editor, details.ids)), [editor, isOpen, details]);

  const toggleUndone = () =>
    undoTurn(editor.canvasId, undoneBy ?? turn.id).then(
      (outcome) => {
        setKept(describeKept(editor, outcome));
        say(`${undoneBy ? "Redid" : "Undid"}: ${describe(turn)}`, describeKept(editor, outcome));
        lightUp(outcome.ids, "var(--accent)");
      },
      (error) => say(messageOf(error)),
    );
  const verb = undoneBy ? "Redo" : "Undo";
  return (
    <li
      data-turn={turn.id}
      data-undone={Boolean(undoneBy)}
      onPointerEnter={(e) => e.pointerType === "mouse" && onPoint()}
    >
      <button className="summary" aria-expanded={isOpen} onClick={onToggle}>
        <Avatar actorKey={keyOf(actor)} name={actor.name} isAgent={actor.kind === "agent"} />
        <span className="what">{describe(turn)}</span>
        <span className="clipped muted">
          {nameOf(editor, actor)} · {timeAgo(turn.time)}
          {actor.kind === "agent" && calls ? ` · ${counted(calls, "call")}` : ""}
        </span>
      </button>
      {Boolean(turn.added ?? turn.changed ?? turn.removed) && (
        <button
          className="button small quiet"
          aria-label={`${verb} this turn`}
          disabled={!isSaved}
          onClick={toggleUndone}
        >
          {verb}
        </button>
      )}
      {kept && <p className="kept">{kept}</p>}
      {isOpen && details && <Calls turn={turn} details={details} />}
    </li>
  );
}

/** Loaded when first wanted, and again if the turn has grown. */
function useDetails({ id, calls }: Turn, isWanted: boolean): TurnDetails | undefined {
  const { canvasId } = useEditor();
  const [loaded, setLoaded] = useState<{ calls?: number; details: TurnDetails }>();
  const isDue = isWanted && (!loaded || loaded.calls !== calls);
  useEffect(() => {
    if (!isDue) return;
    // A pointer that only passes over the row asks for nothing.
    const load = () =>
      readTurn(canvasId, id).then(
        (details) => setLoaded({ calls, details }),
        () => undefined,
      );
    const timer = setTimeout(load, 60);
    return () => clearTimeout(timer);
  }, [canvasId, id, calls, isDue]);
  return loaded?.details;
}
