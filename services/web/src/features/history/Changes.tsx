import { DraftInput } from "../../ui/DraftInput";
import { inWords } from "../../ui/words";
import type { Comparison, Difference } from "./api";

const KINDS = ["added", "changed", "removed"] as const;
/** An arrow's box follows from its course. */
const BOX = ["x", "y", "width", "height"];
const [LISTED_FIELDS, SHOWN_LETTERS] = [8, 80];

function shown(value: unknown): string {
  const text = typeof value === "string" ? `“${value}”` : JSON.stringify(value ?? null);
  return text.length > SHOWN_LETTERS ? `${text.slice(0, SHOWN_LETTERS)}…` : text;
}

interface Props {
  base: number;
  revision: number;
  comparison: Comparison | undefined;
  onBase: (revision: number) => void;
  onRevision: (revision: number) => void;
  onPick: (difference: Difference) => void;
}

export function Changes({ base, revision, comparison, onBase, onRevision, onPick }: Props) {
  return (
    <div className="changes">
      <div className="ends">
        <End label="From revision" value={base} onChange={onBase} />
        <End label="To revision" value={revision} onChange={onRevision} />
      </div>
      {comparison && (
        <p role="status" className="counts">
          {totalOf(comparison)
            ? KINDS.map((kind) => (
                <span key={kind} data-change={kind}>
                  {comparison[kind].toLocaleString("en")} {kind}
                </span>
              ))
            : "These two are the same. Move the slider to compare another."}
        </p>
      )}
      {comparison && <Differences comparison={comparison} onPick={onPick} />}
    </div>
  );
}

const totalOf = (comparison: Comparison) => KINDS.reduce((sum, kind) => sum + comparison[kind], 0);

export function Differences({ comparison, onPick }: { comparison: Comparison; onPick: Props["onPick"] }) {
  const unlisted = totalOf(comparison) - comparison.differences.length;
  return (
    <>
      <ol className="differences">
        {comparison.differences.map((difference) => {
          const { change, id, root, kind, title, before = {}, after = {} } = difference;
          const isRerouted = kind === "arrow" && "points" in after;
          const fields =
            change === "changed" ? Object.keys(after).filter((name) => !(isRerouted && BOX.includes(name))) : [];
          return (
            <li key={`${root} ${id}`}>
              <button onClick={() => onPick(difference)}>
                <span className="clipped">
                  <strong data-change={change}>{inWords(change)}</strong> {kind ?? root?.replace(/s$/, "")}{" "}
                  {title ? `“${title}”` : id}
                </span>
                {fields.slice(0, LISTED_FIELDS).map((name) => (
                  <span key={name} className="muted">
                    {name === "points"
                      ? "Its course changed"
                      : `${inWords(name)}: ${shown(before[name])} → ${shown(after[name])}`}
                  </span>
                ))}
                {fields.length > LISTED_FIELDS && (
                  <span className="muted">And {fields.length - LISTED_FIELDS} more</span>
                )}
              </button>
            </li>
          );
        })}
      </ol>
      {unlisted > 0 && <p className="note">And {unlisted.toLocaleString("en")} more, which impasto diff lists.</p>}
    </>
  );
}

const End = ({ label, value, onChange }: { label: string; value: number; onChange: (value: number) => void }) => (
  <label className="field">
    <span>{label}</span>
    <DraftInput
      className="input"
      inputMode="numeric"
      value={`${value}`}
      stepped={(text, by) => `${Math.max(1, Number(text) + by)}`}
      onCommit={(text) => /^\s*\d+\s*$/.test(text) && onChange(Number(text))}
    />
  </label>
);
