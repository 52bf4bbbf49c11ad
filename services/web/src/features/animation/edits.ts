import { toast } from "sonner";
import type { Editor } from "../../editor/Editor";
import { setting } from "../../editor/actions";
import { DEFAULTS, MAX_KEYFRAMES, MAX_SECONDS } from "../../generated/model";
import { type Animation, type Keyframe, channelsOf, exactTime, propertiesOf } from "../../model/animation/timeline";
import { clamp, rounded } from "../../model/geometry";
import { type Element, newId } from "../../model/records";
import type { Edit } from "../../sync/edits";
import { wordsFor } from "../../ui/words";
import { type Chosen, usePlayback } from "./playback";

export const SHORTEST = 0.05;

export const PRESETS: Record<string, Partial<Animation>> = {
  "Fade in": { method: "from", properties: { opacity: 0 }, duration: 0.6 },
  "Rise in": { method: "from", properties: { y: 60, opacity: 0 }, duration: 0.8, ease: "power3.out" },
  "Slide in": { method: "from", properties: { x: -200, opacity: 0 }, duration: 0.8, ease: "power3.out" },
  "Pop in": { method: "from", properties: { scale: 0 }, duration: 0.6, ease: "back.out" },
  Pulse: {
    properties: { scale: 1 },
    keyframes: [{ percentage: 50, properties: { scale: 1.15 } }],
    duration: 0.6,
    ease: "sine.inOut",
  },
  Move: { properties: { x: 200, y: 0 }, ease: "power2.inOut" },
  Spin: { properties: { rotation: 360 }, ease: "power2.inOut" },
  "Fade out": { properties: { opacity: 0 }, duration: 0.6, ease: "power2.in" },
};

export const seconds = (value: number, least = 0) => clamp(exactTime(value), least, MAX_SECONDS);

export const canChange = (editor: Editor, element: Element | undefined) =>
  editor.canEdit && element !== undefined && !element.locked;

/** At the playhead, or when the element comes on if that is later. */
export function animateSelection(editor: Editor, preset: Partial<Animation>): void {
  const time = rounded(usePlayback.getState().time);
  const edits = editor.unlocked().map(({ id, start }): Edit => {
    const fields = { ...DEFAULTS.animations, ...preset, element: id, position: Math.max(time, start) };
    return { type: "create", root: "animations", id: newId(), fields };
  });
  editor.commit(edits);
  usePlayback.setState({ isOpen: true, chosen: edits[0] ? { id: edits[0].id } : null });
}

export const inOrder = (keyframes: Keyframe[]) => keyframes.toSorted((a, b) => a.percentage - b.percentage);

/** It holds the values that the element has at that time, ready to be changed. */
export function addKeyframe(editor: Editor, animation: Animation, time: number): void {
  const { id, element, position, duration, keyframes } = animation;
  const percentage = clamp(Math.round(((time - position) / duration) * 100), 0, 100);
  if (keyframes.length >= MAX_KEYFRAMES)
    return void toast.error(`An animation holds at most ${MAX_KEYFRAMES} keyframes.`);
  if (!keyframes.some((keyframe) => keyframe.percentage === percentage)) {
    const values = channelsOf(editor.element(element)!, usePlayback.getState().animations.get(element)!)
      .filter(({ name }) => propertiesOf(animation).includes(name))
      .map((channel) => [channel.name, channel.at(position + (duration * percentage) / 100)] as const)
      .map(([name, value]) => [name, typeof value === "number" ? rounded(value) : value]);
    const added = { percentage, properties: Object.fromEntries(values) };
    editor.commit([setting("animations", id, { keyframes: inOrder([...keyframes, added]) })]);
  }
  usePlayback.setState({ chosen: { id, percentage } });
}

/** The keyframes with one moved, or nothing if another is there. */
export function withKeyframeAt({ keyframes }: Animation, from: number, to: number): Keyframe[] | undefined {
  if (to !== from && keyframes.some(({ percentage }) => percentage === to)) return undefined;
  return inOrder(keyframes.map((each) => (each.percentage === from ? { ...each, percentage: to } : each)));
}

export function remove(editor: Editor, { id, percentage }: Chosen): void {
  const keyframes = editor.replica.records.animations.get(id)!.keyframes.filter((k) => k.percentage !== percentage);
  editor.commit([setting("animations", id, percentage === undefined ? { removed: true } : { keyframes })]);
  usePlayback.setState({ chosen: percentage === undefined ? null : { id } });
}

export const titleOfAnimation = (animation: Animation) =>
  `${animation.method} ${propertiesOf(animation).map(wordsFor).join(", ")}`;
