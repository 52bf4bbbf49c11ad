import { withoutInstance } from "../../editor/together/describe";
import { timeAgo, wordsFor } from "../../ui/words";
import type { Write } from "./api";

const LISTED = 12;
const UNSHOWN = new Set(["kind", "page"]);
const NAMES: Record<string, string> = { z: "order", removed: "presence" };

const fieldName = (name: string) => NAMES[name] ?? (/^[A-Z]\d+$/.test(name) ? name : wordsFor(name));

/** Each write that still holds a field of an element, the latest first. */
export function Writes({ writes, onPick }: { writes: Write[]; onPick: (revision: number) => void }) {
  return (
    <ol className="writes">
      {writes.map(({ revision, actor, time, tool, turnId, turnLabel, approvedBy, created, ...write }) => {
        const fields = write.fields.filter((name) => !created || !UNSHOWN.has(name)).map(fieldName);
        const more = fields.length > LISTED ? ` and ${fields.length - LISTED} more` : "";
        return (
          <li key={revision}>
            <button onClick={() => onPick(revision)}>
              <span>
                <strong title={actor}>{withoutInstance(actor)}</strong> {created ? "made it, with" : "set"}{" "}
                {fields.slice(0, LISTED).join(", ")}
                {more}
              </span>
              <span className="muted">
                {tool ?? "By hand"} · {turnLabel ? `“${turnLabel}”` : `turn ${turnId}`}
                {approvedBy && ` · approved by ${withoutInstance(approvedBy)}`}
              </span>
              <span className="muted">
                Revision {revision} · {timeAgo(time)}
              </span>
            </button>
          </li>
        );
      })}
    </ol>
  );
}
