import type { Call, Turn, TurnDetails } from "../../api/history";
import { Json } from "../../ui/Json";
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
        <CallDetails key={index} call={call} open={calls.length === 1} />
      ))}
      {unlisted > 0 && <p className="muted">And {counted(unlisted, "later call")}.</p>}
    </div>
  );
}

export const CallDetails = ({ call, open, signed }: { call: Call; open?: boolean; signed?: boolean }) => (
  <details open={open} data-refused={!call.ok}>
    <summary>
      <strong>{call.tool}</strong>{" "}
      <span className="muted">
        {signed && `${call.actor} · `}
        {clock(call.time)} · {call.milliseconds.toFixed(1)} ms
        {call.code && ` · ${call.code === "APPROVAL_REQUIRED" ? "needed approval" : call.code}`}
        {call.approvedBy && ` · approved by ${call.approvedBy}`}
      </span>
    </summary>
    <Json label="Arguments" text={call.arguments} />
    <Json label="Result" text={call.result} />
  </details>
);
