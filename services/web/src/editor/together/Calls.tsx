import type { Turn, TurnDetails } from "../../api/history";
import { counted } from "../../ui/words";

const clock = (seconds: number) => new Date(seconds * 1000).toLocaleTimeString("en-GB");

export function Calls({ turn, details: { calls, ids } }: { turn: Turn; details: TurnDetails }) {
  const when = new Date(turn.time * 1000).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  const unlisted = (turn.calls ?? 0) - calls.length;
  return (
    <div className="calls">
      <p className="muted">
        {when}
        {ids.length > 0 && ` · ${counted(ids.length, "element")}`}
        {calls.length === 0 && " · by hand"}
      </p>
      {calls.map((call, index) => (
        <details key={index} open={calls.length === 1}>
          <summary>
            <strong>{call.tool}</strong>{" "}
            <span className="muted">
              {clock(call.time)} · {call.milliseconds.toFixed(1)} ms{call.ok ? "" : " · needed approval"}
              {call.approvedBy && ` · approved by ${call.approvedBy}`}
            </span>
          </summary>
          <Json label="Arguments" text={call.arguments} />
          <Json label="Result" text={call.result} />
        </details>
      ))}
      {unlisted > 0 && <p className="muted">And {counted(unlisted, "later call")}.</p>}
    </div>
  );
}

const Json = ({ label, text }: { label: string; text: string }) => (
  <>
    <p className="muted">{label}</p>
    <pre tabIndex={0} role="group" aria-label={label}>
      {text.endsWith("…") ? text : JSON.stringify(JSON.parse(text), null, 1)}
    </pre>
  </>
);
