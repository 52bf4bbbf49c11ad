import { Bookmark } from "lucide-react";
import { useEffect, useRef } from "react";
import { keyOf } from "../../api/history";
import { useEditor } from "../../editor/context";
import { Avatar } from "../../editor/together/Avatar";
import { describe, nameOf } from "../../editor/together/describe";
import { counted, timeAgo } from "../../ui/words";
import type { Step, Steps, Timeline } from "./api";

/** Neighbours with the same key. */
export function runsOf<Item>(items: Item[], keyFor: (item: Item) => string): Item[][] {
  const runs: Item[][] = [];
  for (const item of items) {
    const last = runs.at(-1);
    if (last && keyFor(last[0]!) === keyFor(item)) last.push(item);
    else runs.push([item]);
  }
  return runs;
}

/** `others` may hold the turn that it undid or redid. */
export function describeStep(step: Step, others: Step[]): string {
  if (step.revision === 1) return "Made the canvas";
  if (!step.toggle) return describe(step);
  const toggled = others.find(({ id }) => id === step.toggle?.turn);
  return `${step.toggle.undone ? "Undid" : "Redid"} ${toggled ? `“${describe(toggled)}”` : `turn ${step.toggle.turn}`}`;
}

interface Props extends Steps {
  timeline: Timeline;
  revision: number;
  onPick: (revision: number) => void;
}

/** The revisions around the one shown, the latest first: by author, then by turn. */
export function StepList({ steps, undone, timeline: { latest, names }, revision, onPick }: Props) {
  const editor = useEditor();
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (steps.length && revision)
      list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [steps, revision]);
  const [first, last] = [steps[0]?.revision ?? 1, steps.at(-1)?.revision ?? latest];
  const row = (step: Step, words: string) => (
    <button
      aria-current={step.revision === revision}
      data-revision={step.revision}
      onClick={() => onPick(step.revision)}
    >
      <span className="clipped">{words}</span>
      <span className="muted">{step.revision}</span>
      {names
        .filter((named) => named.revision === step.revision)
        .map(({ name }) => (
          <span key={name} className="named clipped">
            <Bookmark size={12} aria-hidden /> {name}
          </span>
        ))}
    </button>
  );
  return (
    <div ref={list} className="steps">
      {last < latest && (
        <button className="button small" onClick={() => onPick(last + 1)}>
          {counted(latest - last, "later revision")}
        </button>
      )}
      {runsOf(steps.toReversed(), ({ actor }) => keyOf(actor)).map((spell) => {
        const { actor, time } = spell[0]!;
        return (
          <div key={spell.at(-1)!.revision} role="group" aria-label={nameOf(editor, actor)}>
            <p className="author">
              <Avatar actorKey={keyOf(actor)} name={actor.name} isAgent={actor.kind === "agent"} />
              <strong className="clipped">{nameOf(editor, actor)}</strong>
              <span className="muted">{timeAgo(time)}</span>
            </p>
            <ol>
              {runsOf(spell, ({ id }) => id).map((turn) => {
                const opener = turn.at(-1)!;
                const title = turn.find(({ label }) => label)?.label ?? describeStep(opener, steps);
                // Each letter typed is a revision, so a hand's turn shows only its last, and any that is named or shown.
                const listed = turn.filter(
                  (step, index) =>
                    step.tool ||
                    !index ||
                    step.revision === revision ||
                    names.some((named) => named.revision === step.revision),
                );
                return (
                  <li key={opener.revision} data-turn={opener.id} data-undone={undone.includes(opener.id)}>
                    {listed.length === 1 ? (
                      row(turn[0]!, turn.length > 1 ? `${title} · ${counted(turn.length, "edit")}` : title)
                    ) : (
                      <>
                        <p className="clipped">
                          {title} <span className="muted">· {counted(turn.length, opener.tool ? "call" : "edit")}</span>
                        </p>
                        <ol>
                          {listed.map((step) => (
                            <li key={step.revision}>{row(step, describeStep({ ...step, label: undefined }, steps))}</li>
                          ))}
                        </ol>
                      </>
                    )}
                  </li>
                );
              })}
            </ol>
          </div>
        );
      })}
      {first > 1 && (
        <button className="button small" onClick={() => onPick(first - 1)}>
          {counted(first - 1, "earlier revision")}
        </button>
      )}
    </div>
  );
}
