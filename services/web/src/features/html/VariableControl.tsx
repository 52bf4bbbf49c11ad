import { Upload } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { ColorControl, ColorPopover } from "../../editor/panels/properties/ColorControl";
import type { Control } from "../../kinds/html/pages";
import { DraftInput } from "../../ui/DraftInput";
import { chooseFile } from "../../ui/chooseFile";
import { asDataUrl } from "../../ui/urls";
import { inWords } from "../../ui/words";
import { IconPicker } from "../../editor/panels/properties/IconPicker";

interface Props {
  control: Control;
  write: (value: unknown) => void;
}

type Labelled = Props & { label: string };

/** A block's script holds 512 KiB, and base64 adds a third. */
const MAX_FILE_BYTES = 360 * 1024;
const COLOR = /#[0-9a-f]{3,8}\b|(?:rgb|hsl)a?\([^()]*\)/gi;

export function VariableControl({ control, write }: Props) {
  const { name, type, value } = control;
  const label = inWords(name.replace(/^--/, "").replace(/[-_]+(.)/g, (_, next: string) => next.toUpperCase()));
  const props = { control, label, write };
  if (typeof value === "number") return <NumberField {...props} />;
  if (typeof value === "boolean")
    return (
      <label className="check wide">
        <input type="checkbox" checked={value} onChange={(event) => write(event.target.checked)} />
        {label}
      </label>
    );
  if (type === "color")
    return (
      <ColorControl
        name={/back|bg|surface/.test(name) ? "fill" : name}
        label={label}
        value={`${value}`}
        onChange={(color) => write(color === "none" ? "transparent" : color)}
      />
    );
  if (type === "icon") return <IconPicker label={label} value={`${value}`} onChange={(icon) => write(icon)} />;
  if (type === "image" || type === "file") return <FileField {...props} />;
  if (type === "array") {
    const read = (text: string) => text.split("\n").filter((line) => line.trim());
    return (
      <TextField
        label={`${label}, one a line`}
        multiline
        text={(value as string[]).join("\n")}
        write={(text) => write(read(text))}
      />
    );
  }
  if (type === "object") return <ObjectField {...props} />;
  const text = `${value}`;
  const typed = (next: string) => write(type === "number" && next.trim() && Number.isFinite(+next) ? +next : next);
  return (
    <>
      <TextField label={label} multiline={text.includes("\n") || text.length > 28} text={text} write={typed} />
      {(type === "shadow" || type === "gradient") && <ColorsWithin label={label} text={text} write={write} />}
    </>
  );
}

interface TextProps {
  label: string;
  text: string;
  multiline?: boolean;
  write: (text: string) => void;
}

const TextField = ({ label, text, multiline, write }: TextProps) => (
  <label className="field wide">
    <span>{label}</span>
    <DraftInput className="input" multiline={multiline} value={text} onCommit={(next) => write(next.toWellFormed())} />
  </label>
);

/** A picker for each colour of a shadow or a gradient. */
const ColorsWithin = ({ label, text, write }: TextProps) => (
  <div className="brand-row wide">
    {[...text.matchAll(COLOR)].slice(0, 6).map(({ 0: color, index }, number) => (
      <ColorPopover
        key={number}
        label={`${label} colour ${number + 1}`}
        value={color}
        isCustom
        onChange={(next) =>
          write(text.slice(0, index) + (next === "none" ? "transparent" : next) + text.slice(index + color.length))
        }
      />
    ))}
  </div>
);

/** A drag along the slider is one edit, made when it ends. */
function NumberField({ control: { value, min, max, step, unit }, label, write }: Labelled) {
  const [dragged, setDragged] = useState<{ from: unknown; to: number }>();
  const shown = dragged && dragged.from === value ? dragged.to : (value as number);
  const finish = () => shown === value || write(shown);
  const typed = (text: string) => {
    if (Number.isFinite(parseFloat(text))) write(parseFloat(text));
    else if (/^\{\{.*\}\}$/.test(text.trim())) write(text.trim());
    else toast.error(`${label} must be a number, such as 12.5.`);
  };
  return (
    <div className="field wide">
      <span aria-hidden>{label}</span>
      <div className="slider-row">
        {min !== undefined && max !== undefined && (
          <input
            type="range"
            aria-label={`${label} slider`}
            {...{ min, max, step: step ?? "any" }}
            value={shown}
            onChange={(event) => setDragged({ from: value, to: event.target.valueAsNumber })}
            onPointerUp={finish}
            onKeyUp={finish}
            onBlur={() => setDragged(undefined)}
          />
        )}
        <DraftInput className="input" aria-label={label} value={`${shown}${unit ?? ""}`} onCommit={typed} />
      </div>
    </div>
  );
}

function ObjectField({ control, label, write }: Labelled) {
  function typed(text: string) {
    try {
      write(JSON.parse(text));
    } catch {
      toast.error(`${label} must be JSON, such as {"key": "value"}.`);
    }
  }
  return <TextField label={label} multiline text={JSON.stringify(control.value, null, 1)} write={typed} />;
}

function FileField({ control: { type, value }, label, write }: Labelled) {
  const take = async (file: File) =>
    file.size > MAX_FILE_BYTES
      ? toast.error("A file in a block can be at most 360 KiB.")
      : write(await asDataUrl(file));
  return (
    <div className="field wide">
      <span aria-hidden>{label}</span>
      <button
        type="button"
        className="button"
        aria-label={label}
        onClick={() => chooseFile(type === "image" ? "image/*" : "", take)}
      >
        <Upload size={14} aria-hidden />{" "}
        {value ? `Replace the ${type}` : `Choose ${type === "image" ? "an" : "a"} ${type}`}
      </button>
    </div>
  );
}
