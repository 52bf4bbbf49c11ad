import { Braces, Plus, Trash2 } from "lucide-react";
import { type FormEvent, useMemo, useState } from "react";
import { toast } from "sonner";
import { setting } from "../../editor/actions";
import { useEditor } from "../../editor/context";
import { useRecords } from "../../editor/panels/useRecords";
import { DEFAULTS } from "../../generated/model";
import type { Fields } from "../../model/records";
import { NAME, type Variable, namesIn, shownValue } from "../../model/variables";
import { DraftInput } from "../../ui/DraftInput";
import { Empty } from "../../ui/Empty";
import { IconButton } from "../../ui/IconButton";
import { counted, oneLine, storable } from "../../ui/words";
import "./variables.css";

const [MAX_VARIABLES, MAX_VALUE] = [50, 20_000];
const KINDS = { text: "Text", multiline: "Long text", date: "Date" };
const FORMATS = ["long", "medium", "short", "iso"] as const;

export function VariablesPanel() {
  const editor = useEditor();
  const records = useRecords();
  const [name, setName] = useState("");
  const variables = [...records.variables.values()].filter(({ removed }) => !removed);
  const users = useMemo(() => {
    const live = [...records.elements.values()].filter(({ removed }) => !removed);
    const uses = live.flatMap((element) => [...new Set(namesIn(element))].map((name) => ({ name, element })));
    return Map.groupBy(uses, (use) => use.name);
  }, [records]);
  const missing = [...users.keys()].filter((name) => !variables.some(({ id }) => id === name)).slice(0, MAX_VARIABLES);

  function make(id: string): void {
    if (!NAME.test(id)) return void toast.error("A name is a letter, then up to 39 letters, digits, _ and -.");
    if (variables.some((variable) => variable.id === id)) return void toast.error(`There is a variable ${id} already.`);
    if (variables.length >= MAX_VARIABLES)
      return void toast.error(`A canvas holds at most ${MAX_VARIABLES} variables.`);
    // Its name as its value keeps the blocks that ask for it in sight.
    const fields = { ...DEFAULTS.variables, value: id };
    editor.commit([{ type: records.variables.has(id) ? "set" : "create", root: "variables", id, fields }]);
    setName("");
  }

  const submit = (event: FormEvent) => (event.preventDefault(), make(name.replace(/[{}]/g, "").trim()));
  return (
    <div className="variables">
      {!variables.length && !missing.length && (
        <Empty icon={Braces} title="No variables yet">
          {"Write {{name}} in a text, code, window, QR or HTML block, and it shows that variable's value."}
        </Empty>
      )}
      {variables
        .sort((a, b) => a.id.localeCompare(b.id))
        .map((variable) => (
          <Row key={variable.id} variable={variable} uses={users.get(variable.id)?.length ?? 0} />
        ))}
      {missing.length > 0 && (
        <div className="controls" role="group" aria-label="Missing variables">
          <p className="note wide">Blocks ask for these, and they have no value.</p>
          {missing.map((id) => (
            <button key={id} type="button" className="button wide" onClick={() => make(id)}>
              <Plus size={15} aria-hidden /> {`Add {{${id}}}`}
            </button>
          ))}
        </div>
      )}
      <form className="controls" onSubmit={submit}>
        <input
          className="input"
          aria-label="New variable's name"
          placeholder="Name"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <button className="button" disabled={!name.trim()}>
          <Plus size={15} aria-hidden /> Add variable
        </button>
      </form>
    </div>
  );
}

function Row({ variable, uses }: { variable: Variable; uses: number }) {
  const editor = useEditor();
  const { id, kind, value, label, format } = variable;
  const set = (fields: Fields) => editor.commit([setting("variables", id, fields)]);
  const isDay = (text: string) => /^\d{4}-\d\d-\d\d$/.test(text);
  const become = (next: string) => set({ kind: next, ...(next === "date" && !isDay(value) && { value: "today" }) });
  const typed = (text: string) => set({ value: kind === "text" ? oneLine(text) : storable(text) });
  return (
    <div className="controls" role="group" aria-label={label || id}>
      <header className="wide">
        <code title={label}>{`{{${id}}}`}</code>
        <small data-unused={!uses}>{uses ? counted(uses, "block") : "Unused"}</small>
        <select className="input" aria-label="Kind" value={kind} onChange={(event) => become(event.target.value)}>
          {Object.entries(KINDS).map(([one, title]) => (
            <option key={one} value={one}>
              {title}
            </option>
          ))}
        </select>
        <IconButton small icon={Trash2} label={`Remove ${id}`} onClick={() => set({ removed: true })} />
      </header>
      {kind !== "date" ? (
        <DraftInput
          className="input wide"
          aria-label={label || id}
          multiline={kind === "multiline" || value.includes("\n")}
          maxLength={MAX_VALUE}
          value={value}
          onCommit={typed}
        />
      ) : (
        <>
          <DraftInput
            className="input"
            type="date"
            aria-label={label || id}
            max="9999-12-31"
            value={shownValue({ ...variable, format: "iso" })}
            onCommit={(day) => set({ value: day })}
          />
          <label className="check">
            <input
              type="checkbox"
              checked={value === "today"}
              onChange={({ target }) =>
                set({ value: target.checked ? "today" : shownValue({ ...variable, format: "iso" }) })
              }
            />
            Always today
          </label>
          <select
            className="input wide"
            aria-label="Format"
            value={format}
            onChange={(event) => set({ format: event.target.value })}
          >
            {FORMATS.map((one) => (
              <option key={one} value={one}>
                {shownValue({ ...variable, value: value || "today", format: one })}
              </option>
            ))}
          </select>
        </>
      )}
    </div>
  );
}
