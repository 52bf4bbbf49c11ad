import { Pipette } from "lucide-react";
import { Popover, RadioGroup } from "radix-ui";
import { useState } from "react";
import { HexColorPicker } from "react-colorful";
import { toast } from "sonner";
import { DraftInput } from "../../../ui/DraftInput";
import { asHex } from "../../../ui/color";
import { useKit } from "../../kit";
import { paletteOf } from "./looks";

interface Props {
  name: string;
  label: string;
  value: string | undefined;
  onChange: (color: string) => void;
}

export function ColorControl({ name, label, value, onChange }: Props) {
  const branded = useKit().kit?.colors.map(({ name, value }): [string, string] => [name || value, value]) ?? [];
  const palette = Object.entries(paletteOf(name));
  const isCustom = value !== undefined && [...branded, ...palette].every(([, color]) => color !== value);
  const swatches = (title: string, colors: [string, string][]) => (
    <RadioGroup.Root aria-label={title} value={value ?? ""} onValueChange={onChange}>
      {colors.map(([title, color], index) => (
        <RadioGroup.Item key={index} className="swatch" value={color} aria-label={title} title={title}>
          <Chip color={color} />
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
  return (
    <div className="field wide">
      <span aria-hidden>{label}</span>
      {branded.length > 0 && (
        <div className="swatches of-brand">{swatches(`${label}, from the brand kit`, branded)}</div>
      )}
      <div className="swatches">
        {swatches(label, palette)}
        <ColorPopover {...{ label, value, isCustom, onChange }} />
      </div>
    </div>
  );
}

export const ColorPopover = ({ label, value, isCustom, onChange }: Omit<Props, "name"> & { isCustom: boolean }) => (
  <Popover.Root>
    <Popover.Trigger className="swatch" aria-label={`Custom ${label.toLowerCase()}`} data-custom={isCustom}>
      {isCustom && value ? <Chip color={value} /> : <Pipette size={14} aria-hidden />}
    </Popover.Trigger>
    <Popover.Portal>
      <Popover.Content
        className="popover picker"
        aria-label={label}
        side={innerWidth < 640 ? "top" : "right"}
        align="start"
        sideOffset={18}
        collisionPadding={8}
        onKeyDown={(event) => event.stopPropagation()}
      >
        <Picker value={value} onChange={onChange} />
      </Popover.Content>
    </Popover.Portal>
  </Popover.Root>
);

const Chip = ({ color }: { color: string }) =>
  color === "none" || color === "transparent" ? <i data-none /> : <i style={{ backgroundColor: color }} />;

/** A drag across it is one edit, made when it ends. */
function Picker({ value, onChange }: Pick<Props, "value" | "onChange">) {
  const [dragged, setDragged] = useState<string>();
  const typed = (text: string) => {
    const color = parsed(text.trim().toLowerCase());
    if (color) onChange(color);
    else toast.error(`“${text}” is not a colour. Use #rrggbb, a colour’s name or none.`);
  };
  return (
    <>
      <HexColorPicker
        color={dragged ?? asHex(value ?? "none")}
        onChange={setDragged}
        onChangeEnd={(color) => (onChange(color), setDragged(undefined))}
      />
      <DraftInput
        className="input"
        aria-label="Colour code"
        placeholder="Mixed"
        maxLength={64}
        value={dragged ?? value ?? ""}
        onCommit={typed}
      />
    </>
  );
}

function parsed(text: string): string | undefined {
  const hex = /^#?([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})$/.exec(text);
  if (hex) return `#${hex[1]}`;
  if (text === "none" || text === "transparent") return "none";
  return CSS.supports("color", text) ? asHex(text) : undefined;
}
