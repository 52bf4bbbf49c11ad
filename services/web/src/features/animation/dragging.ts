import type { KeyboardEvent, PointerEvent } from "react";
import type { Editor } from "../../editor/Editor";
import { setting } from "../../editor/actions";
import { type Animation, lengthOf } from "../../model/animation/timeline";
import { clamp } from "../../model/geometry";
import type { Element } from "../../model/records";
import type { Edit } from "../../sync/edits";
import { SHORTEST, seconds, withKeyframeAt } from "./edits";
import { usePlayback } from "./playback";

type Draft = ReturnType<typeof usePlayback.getState>["draft"];

/** What moving something by some seconds, and maybe to another track, would change. */
export type Plan = (by: number, track?: number) => Draft | undefined;
export type Part = "start" | "whole" | "end";

const STEP = 0.05;
const [SLACK_PIXELS, SNAP_PIXELS] = [3, 6];

export function animationPlan(animation: Animation, part: Part): Plan {
  const { id, position, duration } = animation;
  return (by) => {
    const moved = seconds(position + (part === "start" ? Math.min(by, duration - SHORTEST) : by));
    const fields = {
      start: { position: moved, duration: seconds(duration + position - moved) },
      whole: { position: moved },
      end: { duration: seconds(duration + by, SHORTEST) },
    }[part];
    return { animations: { [id]: fields } };
  };
}

export function keyframePlan(editor: Editor, { id, duration }: Animation, percentage: number): Plan {
  return (by) => {
    const to = clamp(Math.round(percentage + (by / duration) * 100), 0, 100);
    // From the animation as it is now, so that a keyframe which someone adds meanwhile stays.
    const keyframes = withKeyframeAt(editor.replica.records.animations.get(id)!, percentage, to);
    if (!keyframes) return undefined;
    usePlayback.setState({ chosen: { id, percentage: to } });
    return { animations: { [id]: { keyframes } } };
  };
}

/** An element that is moved whole takes its animations along. */
export function clipPlan(element: Element, part: Part): Plan {
  const { animations, duration: pageDuration } = usePlayback.getState();
  const [{ id, start, duration }, own] = [element, animations.get(element.id) ?? []];
  const length = duration ?? Math.max(0, pageDuration - start);
  return (by, track = element.track) => {
    if (part === "end") return { elements: { [id]: { duration: seconds(length + by, SHORTEST) } } };
    if (part === "start") {
      const moved = seconds(start + Math.min(by, length - SHORTEST));
      return { elements: { [id]: { start: moved, duration: duration && seconds(duration + start - moved) } } };
    }
    const shift = Math.max(by, -start, ...own.map(({ position }) => -position));
    return {
      elements: { [id]: { start: seconds(start + shift), track } },
      animations: Object.fromEntries(own.map((each) => [each.id, { position: seconds(each.position + shift) }])),
    };
  };
}

/** Only what differs, so that a drag overwrites nothing that it did not move. */
export function commit(editor: Editor, draft: Draft | undefined): void {
  const edits = (["elements", "animations"] as const).flatMap((root) =>
    Object.entries(draft?.[root] ?? {}).flatMap(([id, all]): Edit[] => {
      const stored: Record<string, unknown> = { ...editor.replica.records[root].get(id) };
      const changed = Object.entries(all).filter(([name, to]) => JSON.stringify(to) !== JSON.stringify(stored[name]));
      return changed.length ? [setting(root, id, Object.fromEntries(changed))] : [];
    }),
  );
  editor.commit(edits);
}

/** A preview while it lasts, and one event at its end. `edge` is the time that snaps, unless Ctrl is held. */
export function drag(editor: Editor, down: PointerEvent<HTMLElement>, plan: Plan, edge: number): void {
  if (down.button) return;
  const { time, duration, animations } = usePlayback.getState();
  const perPixel = duration / down.currentTarget.closest(".lane")!.clientWidth;
  const ends = [...animations.values()].flat().flatMap((each) => [each.position, each.position + lengthOf(each)]);
  const magnets = [time, duration, ...ends].filter((at) => Math.abs(at - edge) > 1e-6);
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  let hasMoved = false;

  function move({ clientX, clientY, ctrlKey, metaKey }: globalThis.PointerEvent) {
    hasMoved ||= Math.hypot(clientX - down.clientX, clientY - down.clientY) > SLACK_PIXELS;
    if (!hasMoved) return;
    const [at, isFree] = [edge + (clientX - down.clientX) * perPixel, ctrlKey || metaKey];
    const isStill = Math.abs(clientX - down.clientX) <= SLACK_PIXELS;
    const magnet = isFree ? undefined : magnets.find((each) => Math.abs(each - at) < SNAP_PIXELS * perPixel);
    const step = isFree || perPixel < STEP / 20 ? STEP / 5 : STEP;
    const track = document
      .elementsFromPoint(clientX, clientY)
      .find((node) => node.matches("[data-track]"))
      ?.getAttribute("data-track");
    const by = isStill ? 0 : (magnet ?? Math.round(at / step) * step) - edge;
    const draft = plan(by, track ? Number(track) : undefined);
    if (draft) usePlayback.setState({ draft });
  }

  function end(keep: boolean) {
    listening.abort();
    if (keep) commit(editor, usePlayback.getState().draft);
    if (hasMoved) usePlayback.setState({ draft: {} });
  }

  addEventListener("pointermove", move, options);
  addEventListener("pointerup", () => end(true), options);
  addEventListener("pointercancel", () => end(false), options);
  addEventListener("keydown", (event) => event.key === "Escape" && (event.preventDefault(), end(false)), options);
}

/** The seconds that an arrow key asks for. */
export function stepOf({ key, shiftKey }: KeyboardEvent): number | undefined {
  const way = { ArrowLeft: -1, ArrowRight: 1 }[key];
  return way && way * (shiftKey ? 1 : 0.1);
}
