import { X } from "lucide-react";
import { useCallback } from "react";
import { useStore } from "zustand";
import { CallDetails, Calls } from "../../editor/together/Calls";
import { nameOf } from "../../editor/together/describe";
import { titleOf } from "../../model/records";
import { IconButton } from "../../ui/IconButton";
import { useLoaded } from "../../ui/useLoaded";
import { Differences } from "./Changes";
import type { Past } from "./Past";
import { describeStep } from "./StepList";
import { Writes } from "./Writes";
import { type Step, type StepDetails, compare, listWrites } from "./api";
import { useLatest } from "./useLatest";

interface Props {
  past: Past;
  steps: Step[];
  details: StepDetails;
  revision: number;
  onPick: (revision: number) => void;
}

/** The call that made the revision and, for a selected element, who had written each of its fields by then. */
export function Inspector({ past, steps, details, revision, onPick }: Props) {
  const { editor } = past;
  const step = steps.find((each) => each.revision === revision);
  const selected = useStore(editor.store, (state) => state.selection[0]);
  const element = editor.replica.records.elements.get(selected ?? "");
  return (
    <>
      {element && (
        <section aria-label="Who did this">
          <header>
            <h3 className="clipped">Who did this: {titleOf(element)}</h3>
            <IconButton small icon={X} label="Deselect" onClick={() => editor.set({ selection: [] })} />
          </header>
          <PastWrites key={element.id} canvas={editor.canvasId} element={element.id} at={revision} onPick={onPick} />
        </section>
      )}
      {step && (
        <section aria-label="Call">
          <h3>{describeStep(step, steps)}</h3>
          <p className="muted">
            {nameOf(editor, step.actor)} · turn {step.id}
          </p>
          <Calls key={revision} turn={step} details={details} />
          {!details.calls.length && revision > 1 && <HandChanges past={past} revision={revision} />}
        </section>
      )}
      {details.after.length > 0 && (
        <section key={revision} aria-label="Later calls">
          <h3>Then, changing nothing</h3>
          {details.after.map((call, index) => (
            <CallDetails key={index} call={call} signed />
          ))}
          {details.moreAfter && <p className="note">And more, which impasto log lists.</p>}
        </section>
      )}
      {!element && <p className="note">Select an element to see who wrote each of its fields.</p>}
    </>
  );
}

/** A hand edit has no arguments that would say what it did. */
function HandChanges({ past, revision }: { past: Past; revision: number }) {
  const { canvasId } = past.editor;
  const comparison = useLatest(useCallback(() => compare(canvasId, revision - 1, revision), [canvasId, revision]));
  return comparison?.to === revision && <Differences comparison={comparison} onPick={(picked) => past.show(picked)} />;
}

function PastWrites(props: { canvas: string; element: string; at: number; onPick: (revision: number) => void }) {
  const { canvas, element, at, onPick } = props;
  const { value, failure } = useLoaded(useCallback(() => listWrites(canvas, element, at), [canvas, element, at]));
  return failure ? <p className="note">{failure}</p> : value && <Writes writes={value} onPick={onPick} />;
}
