import { Check, CircleAlert, CircleSlash, Hourglass, LoaderCircle } from "lucide-react";
import { memo, useState } from "react";
import { Json } from "../../ui/Json";
import { inWords } from "../../ui/words";
import type { Action } from "./api";

const STATES = {
  running: { Icon: LoaderCircle, words: "Running" },
  stopped: { Icon: CircleSlash, words: "Stopped" },
  done: { Icon: Check, words: "Done" },
  proposed: { Icon: Hourglass, words: "Asked for approval" },
  refused: { Icon: CircleAlert, words: "Refused" },
};

function stateOf({ result, code }: Action, isRunning: boolean): keyof typeof STATES {
  if (result === undefined) return isRunning ? "running" : "stopped";
  return code === "APPROVAL_REQUIRED" ? "proposed" : code ? "refused" : "done";
}

const duration = (ms: number) => (ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`);

export const ActionCard = memo(({ action, isRunning }: { action: Action; isRunning: boolean }) => {
  const [isOpen, setOpen] = useState(false);
  const state = stateOf(action, isRunning);
  const { Icon, words } = STATES[state];
  return (
    <details className="action" data-state={state} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Icon size={14} className={state === "running" ? "spinning" : undefined} role="img" aria-label={words} />
        <span className="clipped">{inWords(action.tool)}</span>
        <span className="muted">{action.milliseconds !== undefined && duration(action.milliseconds)}</span>
        {action.problem && <span className="why">{action.problem}</span>}
      </summary>
      {isOpen && <Json label="Arguments" text={action.arguments} />}
      {isOpen && action.result !== undefined && <Json label="Result" text={action.result} />}
    </details>
  );
});
