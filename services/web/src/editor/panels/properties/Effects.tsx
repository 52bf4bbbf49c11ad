import { useState } from "react";
import { EFFECT_FIELDS, EFFECT_GROUPS, hasEffects } from "../../../model/effects";
import { DEFAULTS } from "../../../generated/model";
import type { Element, Fields } from "../../../model/records";
import { Segments } from "../../../ui/Segments";
import { inWords } from "../../../ui/words";
import { change } from "../../actions";
import { useEditor } from "../../context";
import { Control, NumberControl } from "./Control";
import type { Field, Subject } from "./fields";

const SHADOWS: Record<string, Fields> = {
  None: { shadowX: 0, shadowY: 0, shadowBlur: 0 },
  Soft: { shadowX: 0, shadowY: 8, shadowBlur: 24 },
  Deep: { shadowX: 0, shadowY: 28, shadowBlur: 64 },
  Hard: { shadowX: 8, shadowY: 8, shadowBlur: 0 },
};
const SIDES = ["top", "right", "bottom", "left"];
const PLAIN = Object.fromEntries(Object.entries(DEFAULTS.image).filter(([name]) => EFFECT_FIELDS.includes(name)));

/** Folded away, unless the selection has some. */
export function Effects({ subjects, fields }: { subjects: Subject[]; fields: Field[] }) {
  const editor = useEditor();
  const elements = subjects.map(({ record }) => record as unknown as Element).filter(({ locked }) => !locked);
  const [isOpen, setOpen] = useState(() => elements.some(hasEffects));
  return (
    <details className="effects-section" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Effects</summary>
      {isOpen && (
        <>
          {Object.entries(EFFECT_GROUPS).map(([title, names]) => (
            <div key={title} className="controls" role="group" aria-label={title}>
              {title === "Shadow" && <Shadows elements={elements} />}
              {names.flatMap((name) =>
                fields.filter((field) => field.name === name).map((field) => <Control key={name} field={field} />),
              )}
            </div>
          ))}
          <div className="controls" role="group" aria-label="Crop">
            {SIDES.map((side, index) => (
              <Cut key={side} elements={elements} side={side} index={index} />
            ))}
            <button type="button" className="button wide" onClick={() => change(editor, elements, () => PLAIN)}>
              Remove effects
            </button>
          </div>
        </>
      )}
    </details>
  );
}

function Shadows({ elements }: { elements: Element[] }) {
  const editor = useEditor();
  const matches = (shadow: Fields) =>
    elements.every((element) => Object.entries(shadow).every(([name, value]) => element[name as "blur"] === value));
  return (
    <div className="field wide">
      <span aria-hidden>Shadow</span>
      <Segments
        label="Shadow"
        choices={Object.keys(SHADOWS).map((value) => ({ value, label: value }))}
        value={Object.keys(SHADOWS).find((name) => matches(SHADOWS[name]!))}
        onChange={(name) => change(editor, elements, () => SHADOWS[name]!)}
      />
    </div>
  );
}

function Cut({ elements, side, index }: { elements: Element[]; side: string; index: number }) {
  const editor = useEditor();
  const shares = new Set(elements.map(({ clip }) => clip[index]));
  // Something is always left, or it could not be found again.
  const cut = (clip: number[], share: number) =>
    clip.with(index, Math.max(0, Math.min(share, 0.99 - clip[index ^ 2]!)));
  return (
    <NumberControl
      label={inWords(`crop ${side}`)}
      schema={{ minimum: 0, maximum: 1 }}
      value={shares.size === 1 ? [...shares][0] : undefined}
      write={(share) => change(editor, elements, ({ clip }) => ({ clip: cut(clip, share) }))}
    />
  );
}
