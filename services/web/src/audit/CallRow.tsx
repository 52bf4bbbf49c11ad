import { Bot, ChevronRight, User } from "lucide-react";
import { useState } from "react";
import { Json } from "../ui/Json";
import type { Call } from "./api";

export function CallRow({ call, canvasName }: { call: Call; canvasName?: string }) {
  const [isOpen, setOpen] = useState(false);
  const { actor } = call;
  const Icon = actor.kind === "agent" ? Bot : User;
  const facts = {
    Refusal: call.reason,
    "Approved by": call.approvedBy,
    Token: actor.user,
    Instance: actor.instance,
    "For user": call.user_id,
    Turn: call.turnId,
    Revision: call.revision,
    Took: typeof call.milliseconds === "number" && `${call.milliseconds} ms`,
  };
  return (
    <>
      <tr data-open={isOpen} onClick={({ target }) => (target as Element).closest("a") || setOpen(!isOpen)}>
        <td>
          <button className="opener" aria-expanded={isOpen} aria-label={`Details of ${call.tool}`}>
            <ChevronRight size={14} aria-hidden />
          </button>
          <time dateTime={call.time}>
            {new Date(call.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" })}
          </time>
        </td>
        <td>
          <Icon size={14} aria-label={actor.kind === "agent" ? "Agent" : "Person"} /> <bdi>{actor.name}</bdi>
          {actor.kind === "agent" && actor.instance && <bdi className="muted"> {actor.instance}</bdi>}
        </td>
        <td>
          <code>{call.tool}</code>
        </td>
        <td>{call.canvasId && <a href={`/c/${call.canvasId}`}>{canvasName ?? call.canvasId}</a>}</td>
        <td>{call.session_id}</td>
        <td>
          <span className="badge" data-ok={call.ok}>
            {call.ok ? "Done" : (call.code ?? "Refused")}
          </span>
        </td>
      </tr>
      {isOpen && (
        <tr className="details">
          <td colSpan={6}>
            <dl>
              {Object.entries(facts).map(
                ([name, value]) =>
                  value && (
                    <div key={name}>
                      <dt>{name}</dt>
                      <dd>{value}</dd>
                    </div>
                  ),
              )}
            </dl>
            <Json label="Arguments" text={call.arguments} />
          </td>
        </tr>
      )}
    </>
  );
}
