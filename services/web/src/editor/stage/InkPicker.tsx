import { RadioGroup } from "radix-ui";
import { DEFAULTS } from "../../generated/model";
import { useEditorState } from "../context";
import { paletteOf } from "../panels/properties/looks";
import { chooseStyle, useStyles } from "../styles";

const WIDTHS = { Thin: 1, Medium: 2, Thick: 4, Marker: 8 };

/** The pen selects nothing, so its colour and width are chosen before it draws. */
export function InkPicker() {
  const isPen = useEditorState((state) => state.tool === "freehand");
  const { stroke, strokeWidth } = { ...DEFAULTS.freehand, ...useStyles((styles) => styles.freehand) };
  if (!isPen) return null;
  return (
    <div className="panel ink-picker">
      <RadioGroup.Root
        aria-label="Pen colour"
        value={stroke}
        onValueChange={(value) => chooseStyle("freehand", { stroke: value })}
      >
        {Object.entries(paletteOf("stroke")).map(([name, color]) => (
          <RadioGroup.Item key={name} className="swatch" value={color} aria-label={name}>
            <i style={{ background: color }} />
          </RadioGroup.Item>
        ))}
      </RadioGroup.Root>
      <RadioGroup.Root
        aria-label="Pen width"
        value={`${strokeWidth}`}
        onValueChange={(value) => chooseStyle("freehand", { strokeWidth: Number(value) })}
      >
        {Object.entries(WIDTHS).map(([name, width]) => (
          <RadioGroup.Item key={name} className="swatch" value={`${width}`} aria-label={name}>
            <b style={{ height: width }} />
          </RadioGroup.Item>
        ))}
      </RadioGroup.Root>
    </div>
  );
}
