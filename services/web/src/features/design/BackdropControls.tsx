import { Dices } from "lucide-react";
import { RadioGroup } from "radix-ui";
import type { Editor } from "../../editor/Editor";
import { setting } from "../../editor/actions";
import { useEditor, useEditorState } from "../../editor/context";
import { ColorControl } from "../../editor/panels/properties/ColorControl";
import { NumberControl } from "../../editor/panels/properties/Control";
import { DYNAMIC_COLORS, TEXTURES, WALLPAPERS } from "../../generated/model";
import { drawingOf } from "../../kinds/blocks/drawings";
import { clamp } from "../../model/geometry";
import { asHex } from "../../ui/color";
import { inWords } from "../../ui/words";
import { type Look, Painted } from "./Backdrop";

type Type = NonNullable<Look["type"]>;

const TYPES: Record<Type, string> = {
  color: "Colour",
  gradient: "Gradient",
  texture: "Texture",
  wallpaper: "Wallpaper",
  dynamic: "Dynamic",
};
const GRADIENTS = {
  violet: ["#4f46e5", "#db2777"],
  sea: ["#0ea5e9", "#1e3a8a"],
  mint: ["#34d399", "#0e7490"],
  fire: ["#f59e0b", "#e11d48"],
  night: ["#1e293b", "#020617"],
  blush: ["#fde2e4", "#c7d2fe"],
  sand: ["#fef3c7", "#fdba74"],
  mist: ["#f8fafc", "#cbd5e1"],
};
const PERCENT = { type: "number", minimum: 0, maximum: 100 };

/** The ready-made looks of a type, each as what it changes. */
function choicesOf(type: Type): [string, Look][] {
  if (type === "gradient") return Object.entries(GRADIENTS).map(([name, colors]) => [name, { colors }]);
  if (type === "dynamic")
    return Object.entries(DYNAMIC_COLORS).map(([style, colors]) => [style, { style, colors: [...colors] } as Look]);
  const names = { texture: TEXTURES, wallpaper: WALLPAPERS, color: [] }[type];
  return names.map((name) => [name, { [type]: name }]);
}

/** The latest choice, while its colour is fetched. A change that is made meanwhile builds on it. */
let chosen: Look | undefined;

/** The canvas's background becomes the backdrop's average, in the same edit, so that contrast checks stay true. */
async function choose(editor: Editor, changed: (now: Look) => Look): Promise<void> {
  const { width, height, backdrop: now } = editor.state.settings;
  const backdrop = (chosen = changed(chosen ?? now ?? {}));
  const drawing = await drawingOf(editor.canvasId, JSON.stringify({ backdrop, width, height })).catch(() => undefined);
  if (chosen !== backdrop) return;
  chosen = undefined;
  const background = drawing ? drawing.color : backdrop.colors?.[0];
  editor.commit([setting("settings", "canvas", { backdrop, ...(background && { background }) })]);
}

export function BackdropControls() {
  const editor = useEditor();
  const { backdrop, width } = useEditorState((state) => state.settings);
  if (!width) return null;
  const look = backdrop ?? {};
  const type = look.type ?? "color";
  const change = (fields: Look) => void choose(editor, (now) => ({ ...now, ...fields }));
  const start = (next: Type) =>
    choose(editor, ({ blur = 0, noise = 0 }) => ({
      type: next,
      blur,
      noise,
      ...choicesOf(next)[0]?.[1],
      ...(next === "texture" && { colors: ["#111827", "#2a3140"] }),
    }));
  const number = (name: "angle" | "blur" | "noise" | "seed", schema: typeof PERCENT, usual: number) => (
    <NumberControl
      label={name === "blur" ? "Backdrop blur" : inWords(name)}
      schema={schema}
      value={look[name] ?? usual}
      write={(value) => change({ [name]: clamp(Math.round(value), schema.minimum, schema.maximum) })}
    />
  );
  const preset: string[] = type === "dynamic" ? [...DYNAMIC_COLORS[look.style ?? "mesh"]] : [];
  const colors = look.colors?.length ? look.colors : preset;

  return (
    <div className="controls" role="group" aria-label="Backdrop">
      <label className="field wide">
        <span>Backdrop</span>
        <select className="input" value={type} onChange={(event) => void start(event.target.value as Type)}>
          {Object.entries(TYPES).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </label>
      {type !== "color" && <Gallery look={{ ...look, type }} onChoose={change} />}
      {colors.map((color, index) => (
        <ColorControl
          // oxlint-disable-next-line no-array-index-key -- a colour is known by its place
          key={index}
          name="backdrop"
          label={type !== "gradient" && !index ? "Ground" : `Colour ${index + 1}`}
          value={color}
          onChange={(next) => change({ colors: colors.with(index, asHex(next)) })}
        />
      ))}
      {type === "gradient" && number("angle", { ...PERCENT, minimum: -360, maximum: 360 }, 135)}
      {type === "dynamic" && (
        <>
          {number("seed", { ...PERCENT, maximum: 9999 }, 1)}
          <button type="button" className="button" onClick={() => change({ seed: Math.floor(Math.random() * 10_000) })}>
            <Dices size={15} aria-hidden /> Shuffle
          </button>
        </>
      )}
      {type !== "color" && number("blur", PERCENT, 0)}
      {number("noise", PERCENT, 0)}
    </div>
  );
}

function Gallery({ look, onChoose }: { look: Look & { type: Type }; onChoose: (fields: Look) => void }) {
  const { type, colors } = look;
  const choices = choicesOf(type);
  const current = {
    color: "",
    gradient: choices.find(([, fields]) => `${fields.colors}` === `${colors}`)?.[0] ?? "",
    texture: look.texture ?? "dots",
    wallpaper: look.wallpaper ?? "aurora",
    dynamic: look.style ?? "mesh",
  }[type];
  const chooseNamed = (name: string) => onChoose(Object.fromEntries(choices)[name]!);
  return (
    <RadioGroup.Root
      className="design-gallery wide"
      aria-label={TYPES[type]}
      value={current}
      onValueChange={chooseNamed}
    >
      {choices.map(([name, fields]) => (
        <RadioGroup.Item key={name} value={name} aria-label={inWords(name)} title={inWords(name)}>
          <Painted
            backdrop={{ type, ...(type === "texture" && { colors: ["#1f2430", "#8b93a5"] }), ...fields }}
            width={160}
            height={120}
          />
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
