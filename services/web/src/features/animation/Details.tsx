import { Diamond, Trash2, X } from "lucide-react";
import { setting } from "../../editor/actions";
import { useEditor, useEditorState } from "../../editor/context";
import { MAX_COORDINATE, MAX_SECONDS } from "../../generated/model";
import { SCHEMAS } from "../../generated/schemas";
import { EASES } from "../../model/animation/eases";
import {
  type Animation,
  type Keyframe,
  type Pose,
  type Property,
  type Value,
  animatable,
  isColor,
  lengthOf,
  restingValue,
} from "../../model/animation/timeline";
import { type Element, type Fields, titleOf } from "../../model/records";
import { IconButton } from "../../ui/IconButton";
import { wordsFor } from "../../ui/words";
import { addKeyframe, canChange, remove, withKeyframeAt } from "./edits";
import { Choice, ColorField, NumberField, type Range } from "./fields";
import { usePlayback } from "./playback";

const TIMES: Range = [0, MAX_SECONDS];
const RANGES: Partial<Record<Property, Range>> = {
  scale: [0, 100],
  rotation: [-360_000, 360_000],
  opacity: [0, 1],
  width: [0, MAX_COORDINATE],
  height: [0, MAX_COORDINATE],
  fontSize: [1, 2000],
};
const METHODS = ["to", "from", "fromTo", "set"];

/** The fields of the chosen keyframe or animation, or else the times of the selected element. */
export function Details() {
  const editor = useEditor();
  const id = useEditorState(({ selection }) => selection[0]);
  const element = usePlayback(({ elements }) => elements).find((each) => each.id === id);
  const chosen = usePlayback((playback) => playback.chosen);
  const animation = usePlayback(({ animations }) => animations.get(id ?? ""))?.find((each) => each.id === chosen?.id);
  const keyframe = animation?.keyframes.find(({ percentage }) => percentage === chosen?.percentage);
  if (!element) return <p className="details note">Select an element or an animation to see its times.</p>;
  return (
    <fieldset className="details" disabled={!canChange(editor, element)} key={animation?.id ?? id}>
      {!animation && <ClipFields element={element} />}
      {animation && !keyframe && <AnimationFields {...{ element, animation }} />}
      {animation && keyframe && <KeyframeFields {...{ element, animation, keyframe }} />}
    </fieldset>
  );
}

function ClipFields({ element }: { element: Element }) {
  const editor = useEditor();
  const write = (fields: Fields) => editor.commit([setting("elements", element.id, fields)]);
  return (
    <>
      <header>
        <h3 className="clipped">{titleOf(element)}</h3>
      </header>
      <div className="controls">
        <NumberField label="Comes on" value={element.start} range={TIMES} onChange={(start) => write({ start })} />
        <NumberField
          label="Stays for"
          value={element.duration}
          range={TIMES}
          onChange={(duration) => write({ duration })}
          blank={{ means: "to the end", onClear: () => write({ duration: null }) }}
        />
        <NumberField
          label="Track"
          value={element.track}
          range={[0, SCHEMAS.shape!.track!.maximum!]}
          step={1}
          onChange={(track) => write({ track: Math.round(track) })}
        />
      </div>
    </>
  );
}

function AnimationFields({ element, animation }: { element: Element; animation: Animation }) {
  const editor = useEditor();
  const { id, method, position, duration, properties, fromProperties } = animation;
  const write = (fields: Fields) => editor.commit([setting("animations", id, fields)]);

  function setMethod(to: string) {
    const timing = to === "set" ? { duration: 0, keyframes: [] } : { duration: duration || 1 };
    const entering = to === "fromTo" && method === "from" && { fromProperties: properties, properties: {} };
    const leaving = method === "fromTo" && {
      fromProperties: {},
      properties: to === "from" ? { ...properties, ...fromProperties } : { ...fromProperties, ...properties },
    };
    write({ method: to, ...timing, ...entering, ...leaving });
  }

  function keyAtPlayhead() {
    const { time } = usePlayback.getState();
    addKeyframe(editor, animation, time > position && time < position + duration ? time : position + duration / 2);
  }

  return (
    <>
      <header>
        <h3>Animation</h3>
        <IconButton
          small
          icon={Diamond}
          label="Add a keyframe"
          disabled={!lengthOf(animation)}
          onClick={keyAtPlayhead}
        />
        <IconButton small icon={Trash2} label="Delete the animation" onClick={() => remove(editor, { id })} />
      </header>
      <div className="controls">
        <NumberField label="Starts" value={position} range={TIMES} onChange={(to) => write({ position: to })} />
        {method !== "set" && (
          <NumberField label="Lasts" value={duration} range={TIMES} onChange={(to) => write({ duration: to })} />
        )}
        <Choice label="Method" value={method} choices={METHODS} onChange={setMethod} />
        {method !== "set" && (
          <Choice label="Ease" value={animation.ease} choices={EASES} onChange={(ease) => write({ ease })} />
        )}
      </div>
      {method === "fromTo" && (
        <PoseFields
          title="From"
          element={element}
          pose={fromProperties}
          onChange={(to) => write({ fromProperties: to })}
        />
      )}
      <PoseFields
        title={method === "from" ? "From" : "To"}
        element={element}
        pose={properties}
        onChange={(to) => write({ properties: to })}
      />
    </>
  );
}

function KeyframeFields(props: { element: Element; animation: Animation; keyframe: Keyframe }) {
  const [editor, { element, animation, keyframe }] = [useEditor(), props];
  const [{ id }, { percentage }] = [animation, keyframe];

  function write(fields: Partial<Keyframe>) {
    const { keyframes } = editor.replica.records.animations.get(id)!;
    const changed = keyframes.map((each) => (each.percentage === percentage ? { ...each, ...fields } : each));
    editor.commit([setting("animations", id, { keyframes: changed })]);
  }

  function move(to: number) {
    const keyframes = withKeyframeAt(editor.replica.records.animations.get(id)!, percentage, to);
    if (!keyframes) return;
    editor.commit([setting("animations", id, { keyframes })]);
    usePlayback.setState({ chosen: { id, percentage: to } });
  }

  return (
    <>
      <header>
        <h3>Keyframe</h3>
        <IconButton
          small
          icon={Trash2}
          label="Delete the keyframe"
          onClick={() => remove(editor, { id, percentage })}
        />
      </header>
      <div className="controls">
        <NumberField label="At percent" value={percentage} range={[0, 100]} step={1} onChange={move} />
        <Choice
          label="Ease"
          value={keyframe.ease ?? animation.ease}
          choices={EASES}
          onChange={(ease) => write({ ease })}
        />
      </div>
      <PoseFields
        title="At"
        element={element}
        pose={keyframe.properties}
        onChange={(to) => write({ properties: to })}
      />
    </>
  );
}

interface PoseProps {
  title: string;
  element: Element;
  pose: Pose;
  onChange: (pose: Pose) => void;
}

function PoseFields({ title, element, pose, onChange }: PoseProps) {
  const set = (name: Property, value: Value) => onChange({ ...pose, [name]: value });
  const drop = (name: Property) => onChange(Object.fromEntries(Object.entries(pose).filter(([key]) => key !== name)));
  const { used = [], unused = [] } = Object.groupBy(animatable(element), (name) => (name in pose ? "used" : "unused"));
  return (
    <div className="controls pose">
      {used.map((name) => {
        const label = `${title} ${wordsFor(name)}`;
        return (
          <div key={name}>
            {isColor(name) ? (
              <ColorField label={label} value={`${pose[name]}`} onChange={(color) => set(name, color)} />
            ) : (
              <NumberField
                label={label}
                value={Number(pose[name])}
                range={RANGES[name] ?? [-MAX_COORDINATE, MAX_COORDINATE]}
                step={name === "opacity" || name === "scale" ? 0.1 : 1}
                onChange={(value) => set(name, value)}
              />
            )}
            <IconButton small icon={X} label={`Remove ${label.toLowerCase()}`} onClick={() => drop(name)} />
          </div>
        );
      })}
      {unused.length > 0 && (
        <select
          className="input"
          aria-label={`Add a property: ${title}`}
          value=""
          onChange={({ target }) => set(target.value as Property, restingValue(element, target.value as Property))}
        >
          <option value="">{title}…</option>
          {unused.map((name) => (
            <option key={name} value={name}>
              {wordsFor(name)}
            </option>
          ))}
        </select>
      )}
    </div>
  );
}
