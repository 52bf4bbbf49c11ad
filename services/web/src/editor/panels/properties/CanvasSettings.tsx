import { PRESETS } from "../../../generated/model";
import { clamp } from "../../../model/geometry";
import type { Fields } from "../../../model/records";
import { setting } from "../../actions";
import { useEditor, useEditorState } from "../../context";
import { Control } from "./Control";
import { type Subject, fieldsOf } from "./fields";

const OF_THE_BOARD = ["width", "height", "radius", "bleed", "showMargins", "showGrid", "gridRows", "gridColumns"];

export function CanvasSettings() {
  const editor = useEditor();
  const settings = useEditorState((state) => state.settings);
  const subject = { root: "settings", record: { ...settings } } as const;
  // The name is in the top bar.
  const fields = fieldsOf([subject]).filter(({ name }) => name !== "name");
  const controls = (isWanted: (name: string) => boolean) =>
    fields.filter(({ name }) => isWanted(name)).map((field) => <Control key={field.name} field={field} />);
  const { width, flipbook, showGrid } = settings;
  const fold = () => {
    const folded = { flipbook: !flipbook, width: clamp(width! * (flipbook ? 0.5 : 2), 1, 1e6) };
    editor.commit([setting("settings", settings.id, folded)]);
  };
  return (
    <div className="controls">
      {controls((name) => !OF_THE_BOARD.includes(name))}
      <SizePicker subject={subject} />
      {width !== null && (
        <>
          {controls((name) => OF_THE_BOARD.includes(name) && (showGrid || !name.startsWith("grid")))}
          <label className="check">
            <input type="checkbox" checked={flipbook} onChange={fold} /> Flipbook
          </label>
        </>
      )}
    </div>
  );
}

/** Sets the width and height together. Only the canvas can be endless. */
export function SizePicker({ subject: { root, record } }: { subject: Subject }) {
  const editor = useEditor();
  const sizes: Record<string, Fields> = root === "settings" ? { Endless: { width: null, height: null } } : {};
  for (const [preset, [width, height, mode]] of Object.entries(PRESETS))
    sizes[preset] = { width: width * (record.flipbook ? 2 : 1), height, ...(root === "settings" && { preset, mode }) };
  const current = Object.keys(sizes).find((name) =>
    ["width", "height"].every((side) => sizes[name]![side] === record[side]),
  );
  const choose = (name: string) => editor.commit([setting(root, record.id, sizes[name]!)]);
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
