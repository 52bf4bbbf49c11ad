import type { Element } from "../../model/records";
import { set } from "../actions";
import { useEditor, useEditorState } from "../context";

const FILLS = {
  None: "none",
  White: "#ffffff",
  Red: "#ffe3e3",
  Yellow: "#fff3bf",
  Green: "#d3f9d8",
  Blue: "#d0ebff",
  Violet: "#e5dbff",
};
const INKS = {
  Black: "#1f2430",
  Grey: "#868e96",
  Red: "#e03131",
  Orange: "#f08c00",
  Green: "#2f9e44",
  Blue: "#1971c2",
  Violet: "#7048e8",
};

const ROWS = [
  { title: "Fill", field: "fill", colors: FILLS, kinds: ["shape"] },
  { title: "Stroke", field: "stroke", colors: INKS, kinds: ["shape", "arrow", "line", "freehand"] },
  { title: "Text", field: "color", colors: INKS, kinds: ["shape", "arrow", "text"] },
];

export function StylePanel() {
  const editor = useEditor();
  useEditorState((state) => state.selection);
  useEditorState((state) => state.elements);
  const selected = editor.selected();
  const rows = ROWS.map((row) => ({
    ...row,
    elements: selected.filter(({ kind }) => row.kinds.includes(kind)),
  })).filter(({ elements }) => elements.length);
  if (!rows.length) return null;
  return (
    <section className="panel style-panel" aria-label="Style">
      {rows.map(({ title, field, colors, elements }) => (
        <div key={title} role="group" aria-label={title}>
          <h2>{title}</h2>
          {Object.entries(colors).map(([name, color]) => (
            <button
              key={name}
              className="swatch"
              aria-label={name}
              aria-pressed={elements.every((element) => element[field as keyof Element] === color)}
              style={{ backgroundColor: color === "none" ? undefined : color }}
              data-none={color === "none"}
              onClick={() => editor.commit(elements.map(({ id }) => set(id, { [field]: color })))}
            />
          ))}
        </div>
      ))}
    </section>
  );
}
