import { useEditor, useEditorState } from "../../context";
import { Control } from "./Control";
import { type Subject, fieldsOf } from "./fields";

const SIZES: Record<string, [number, number]> = {
  "Slide, 16:9": [1920, 1080],
  "Slide, 4:3": [1440, 1080],
  Square: [1080, 1080],
  "Story, 9:16": [1080, 1920],
  A4: [794, 1123],
  Letter: [816, 1056],
};

export function CanvasSettings() {
  const settings = useEditorState((state) => state.settings);
  const subject = { root: "settings", record: { ...settings } } as const;
  // The name is in the top bar, and an endless canvas has no size.
  const fields = fieldsOf([subject]).filter(({ name, value }) => name !== "name" && value !== null);
  const [sizes, others] = [true, false].map((is) => fields.filter(({ name }) => /^(width|height)$/.test(name) === is));
  return (
    <div className="controls">
      {others?.map((field) => (
        <Control key={field.name} field={field} />
      ))}
      <SizePicker subject={subject} />
      {sizes?.map((field) => (
        <Control key={field.name} field={field} />
      ))}
    </div>
  );
}

/** Sets the width and height together. Only the canvas can be endless. */
export function SizePicker({ subject: { root, record } }: { subject: Subject }) {
  const editor = useEditor();
  const sizes: Record<string, unknown[]> = { ...(root === "settings" && { Endless: [null, null] }), ...SIZES };
  const current = Object.keys(sizes).find((name) => `${sizes[name]}` === `${[record.width, record.height]}`);
  const choose = (name: string) => {
    const [width, height] = sizes[name]!;
    editor.commit([{ type: "set", root, id: record.id, fields: { width, height } }]);
  };
  return (
    <label className="field wide">
      <span>Size</span>
      <select className="input" value={current ?? "Custom"} onChange={(event) => choose(event.target.value)}>
        {!current && <option>Custom</option>}
        {Object.keys(sizes).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </label>
  );
}
