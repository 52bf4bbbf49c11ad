import { toast } from "sonner";
import { DraftInput } from "../../../ui/DraftInput";
import { Segments } from "../../../ui/Segments";
import { inWords, oneLine, storable } from "../../../ui/words";
import { useEditor } from "../../context";
import { ColorControl } from "./ColorControl";
import { FontPicker } from "./FontPicker";
import { WeightControl } from "./WeightControl";
import { type Field, writing } from "./fields";
import { PICTURES, STYLE_ICONS, labelOf } from "./looks";

interface Props extends Field {
  label: string;
  write: (value: unknown) => void;
}

/** The control that a field's schema calls for. */
export function Control({ field }: { field: Field }) {
  const editor = useEditor();
  const { name, schema, value } = field;
  const props = {
    ...field,
    label: labelOf(name, field.subjects[0]?.record.kind),
    write: (next: unknown) => editor.commit(writing(field, next)),
  };
  if (schema.format === "color") return <ColorControl {...props} value={value as string} onChange={props.write} />;
  if (schema.format === "font") return <FontPicker {...props} value={value as string} onChange={props.write} />;
  if (schema.format === "weight") return <WeightControl {...props} />;
  if (schema.enum) return <ChoiceControl {...props} />;
  if (schema.type === "boolean") return <Checkbox {...props} />;
  return schema.type === "string" ? <TextControl {...props} /> : <NumberControl {...props} />;
}

export function Controls({ fields }: { fields: Field[] }) {
  const styles = fields.filter(({ name }) => name in STYLE_ICONS);
  return fields.map((field) => {
    if (!styles.includes(field)) return <Control key={field.name} field={field} />;
    return field === styles[0] && <Styles key="styles" fields={styles} />;
  });
}

function Styles({ fields }: { fields: Field[] }) {
  const editor = useEditor();
  return (
    <div className="field">
      <span aria-hidden>Style</span>
      <div className="segments" role="group" aria-label="Text style">
        {fields.map((field) => {
          const [label, Icon] = [inWords(field.name), STYLE_ICONS[field.name as "bold"]];
          return (
            <button
              key={field.name}
              type="button"
              role="checkbox"
              aria-checked={field.value === undefined ? "mixed" : field.value === true}
              aria-label={label}
              title={label}
              onClick={() => editor.commit(writing(field, !field.value))}
            >
              <Icon size={15} aria-hidden />
            </button>
          );
        })}
      </div>
    </div>
  );
}

function ChoiceControl({ name, label, schema, value, write }: Props) {
  const choices = schema.enum!.map((value) => ({
    value,
    label: inWords(`${value}`),
    picture: PICTURES[name]?.[value],
  }));
  if (choices.every(({ picture }) => picture)) {
    return (
      <div className="field">
        <span aria-hidden>{label}</span>
        <Segments label={label} choices={choices} value={value as string} onChange={write} />
      </div>
    );
  }
  return (
    <label className="field" title={schema.description}>
      <span>{label}</span>
      <select
        className="input"
        value={choices.findIndex((choice) => choice.value === value)}
        onChange={(event) => write(choices[Number(event.target.value)]?.value)}
      >
        {value === undefined && <option value={-1}>Mixed</option>}
        {choices.map((choice, index) => (
          <option key={choice.value} value={index}>
            {choice.label}
          </option>
        ))}
      </select>
    </label>
  );
}

const Checkbox = ({ name, label, schema, value, write }: Props) => (
  <label className="check" title={schema.description}>
    <input
      type="checkbox"
      aria-label={name.startsWith("show") ? inWords(name) : undefined}
      checked={value === true}
      ref={(input) => void (input && (input.indeterminate = value === undefined))}
      onChange={(event) => write(event.target.checked)}
    />
    {label}
  </label>
);

type NumberProps = Pick<Props, "label" | "schema" | "value"> & { write: (value: number) => void };

export function NumberControl({ label, schema, value, write }: NumberProps) {
  const isFraction = schema.minimum === 0 && schema.maximum === 1;
  const scale = isFraction ? 100 : 1;
  const shown = (number: number) => `${Math.round(number * 100) / 100}${isFraction ? "%" : ""}`;
  const read = (text: string) => (text.trim() ? Number(text.replace(/(%|px|°)\s*$/, "")) : NaN);
  const typed = (text: string) => {
    if (Number.isFinite(read(text))) write(read(text) / scale);
    else if (text.trim()) toast.error(`${label} must be a number, such as 12.5.`);
  };
  return (
    <label className="field" title={schema.description}>
      <span>{label}</span>
      <DraftInput
        className="input"
        inputMode={(schema.minimum ?? -1) < 0 ? "text" : "decimal"}
        placeholder={value === undefined ? "Mixed" : "None"}
        value={typeof value === "number" ? shown(value * scale) : ""}
        stepped={(text, by) => shown((read(text) || 0) + by)}
        onCommit={typed}
      />
    </label>
  );
}

function TextControl({ name, label, schema, value, subjects, write }: Props) {
  const editor = useEditor();
  const multiline = new RegExp(schema.pattern ?? "").test("\n");
  const typed = (text: string, before: string) => {
    const after = multiline ? storable(text) : oneLine(text);
    if (!new RegExp(schema.pattern ?? "").test(after)) return void toast.error(`${label} cannot be “${after}”.`);
    if (name !== "text") return write(after);
    // An element's text merges with what others have typed into it meanwhile.
    const open = subjects.filter(({ record }) => !record.locked);
    editor.commit(open.map(({ record }) => ({ type: "text", root: "elements", id: record.id, before, after })));
  };
  return (
    <label className="field wide" title={schema.description}>
      <span>{label}</span>
      <DraftInput
        className="input"
        multiline={multiline}
        maxLength={schema.maxLength}
        placeholder={value === undefined ? "Mixed" : ""}
        value={(value as string | null) ?? ""}
        onCommit={typed}
      />
    </label>
  );
}
