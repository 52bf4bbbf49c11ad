import type { KeyboardEvent, PointerEvent } from "react";
import { useEditor } from "../../editor/context";
import { type Animation, exactTime, lengthOf } from "../../model/animation/timeline";
import { type Element, titleOf } from "../../model/records";
import { type Part, type Plan, animationPlan, clipPlan, commit, drag, keyframePlan, stepOf } from "./dragging";
import { addKeyframe, canChange, remove, titleOfAnimation } from "./edits";
import { type Chosen, usePlayback } from "./playback";

interface SpanProps {
  className: string;
  label: string;
  start: number;
  length: number;
  isChosen: boolean;
  /** Left out for one that cannot be changed. */
  plan?: (part: Part) => Plan;
  onChoose: () => void;
  onRemove?: () => void;
  onDoubleClick?: (time: number) => void;
}

/** A stretch of time that can be dragged whole or by either end. The arrow keys move it and, with Alt, its end. */
function Span({ className, label, start, length, isChosen, plan, onChoose, onRemove, onDoubleClick }: SpanProps) {
  const editor = useEditor();
  const duration = usePlayback((playback) => playback.duration);

  function press(event: PointerEvent<HTMLElement>) {
    const part = ((event.target as HTMLElement).dataset.part ?? "whole") as Part;
    onChoose();
    if (plan) drag(editor, event, plan(part), part === "end" ? start + length : start);
  }

  function onKeyDown(event: KeyboardEvent) {
    const by = stepOf(event);
    if (by && plan) commit(editor, plan(event.altKey && length ? "end" : "whole")(by));
    else if (/^(Delete|Backspace)$/.test(event.key) && plan && onRemove) onRemove();
    else if (event.key === "Enter") onChoose();
    else return;
    event.preventDefault();
  }

  return (
    <div
      className={`span ${className}`}
      role="slider"
      tabIndex={0}
      aria-label={label}
      aria-valuemin={0}
      aria-valuemax={Math.max(duration, start)}
      aria-valuenow={start}
      aria-valuetext={`${start} to ${exactTime(start + length)} seconds`}
      aria-readonly={!plan}
      data-chosen={isChosen}
      style={{ left: leftOf(start, duration), width: `${(length / duration) * 100}%` }}
      onPointerDown={press}
      onKeyDown={onKeyDown}
      onDoubleClick={({ currentTarget, clientX }) => {
        const { x, width } = currentTarget.getBoundingClientRect();
        if (plan && length) onDoubleClick?.(start + ((clientX - x) / width) * length);
      }}
    >
      {plan && length > 0 && (
        <>
          <i data-part="start" />
          <i data-part="end" />
        </>
      )}
    </div>
  );
}

/** What starts past the page's end waits at the edge, where it can be dragged back. */
const leftOf = (time: number, duration: number) => `${Math.min(1, time / duration) * 100}%`;

export function Clip({ element, isSelected }: { element: Element; isSelected: boolean }) {
  const editor = useEditor();
  const duration = usePlayback((playback) => playback.duration);
  return (
    <Span
      className="clip"
      label={`When ${titleOf(element)} is on`}
      start={element.start}
      length={element.duration ?? Math.max(0, duration - element.start)}
      isChosen={isSelected}
      plan={canChange(editor, element) ? (part) => clipPlan(element, part) : undefined}
      onChoose={() => (usePlayback.setState({ chosen: null }), editor.set({ selection: [element.id] }))}
    />
  );
}

export function Tween({ animation, element }: { animation: Animation; element: Element }) {
  const editor = useEditor();
  const chosen = usePlayback((playback) => (playback.chosen?.id === animation.id ? playback.chosen : null));
  const duration = usePlayback((playback) => playback.duration);
  const [{ id, position }, length, isFree] = [animation, lengthOf(animation), canChange(editor, element)];
  const choose = (what: Chosen) => (editor.set({ selection: [element.id] }), usePlayback.setState({ chosen: what }));

  function onKeyframeKey(event: KeyboardEvent, percentage: number) {
    const by = stepOf(event);
    if (by && isFree) commit(editor, keyframePlan(editor, animation, percentage)((by * length) / 10));
    else if (/^(Delete|Backspace)$/.test(event.key) && isFree) remove(editor, { id, percentage });
    else if (event.key === "Enter") choose({ id, percentage });
    else return;
    event.preventDefault();
  }

  return (
    <>
      <Span
        className="tween"
        label={`${titleOf(element)}: ${titleOfAnimation(animation)}`}
        start={position}
        length={length}
        isChosen={chosen !== null}
        plan={isFree ? (part) => animationPlan(animation, part) : undefined}
        onChoose={() => choose({ id })}
        onRemove={() => remove(editor, { id })}
        onDoubleClick={(time) => addKeyframe(editor, animation, time)}
      />
      {animation.keyframes.map(({ percentage }, index) => {
        const time = position + (length * percentage) / 100;
        return (
          <div
            // By place, so that one keeps the focus as it moves.
            key={index}
            className="keyframe"
            role="slider"
            tabIndex={0}
            aria-label={`Keyframe ${index + 1} of ${titleOf(element)}`}
            aria-valuenow={percentage}
            aria-readonly={!isFree}
            data-chosen={chosen?.percentage === percentage}
            style={{ left: leftOf(time, duration) }}
            onKeyDown={(event) => onKeyframeKey(event, percentage)}
            onPointerDown={(event) => {
              choose({ id, percentage });
              if (isFree && length) drag(editor, event, keyframePlan(editor, animation, percentage), time);
            }}
          />
        );
      })}
    </>
  );
}
