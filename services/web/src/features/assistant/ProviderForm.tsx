import { LoaderCircle } from "lucide-react";
import { type FormEvent, useState } from "react";
import { oneLine } from "../../ui/words";
import { type Form, type Provider, type Setup, adviceOf, browseModels, saveProvider, tryProvider } from "./api";
import { useChoice } from "./store";

interface Props {
  setup: Setup;
  saved: Provider | null;
  onSaved: () => void;
  onCancel: () => void;
}

type Outcome = { tone: "working" | "good" | "bad"; text: string };

const CALLS_NO_TOOL = "Connected, but the model did not call the test’s tool. Choose one with tool calling.";

export function ProviderForm({ setup: { presets, providers }, saved, onSaved, onCancel }: Props) {
  const fresh = (kind: string) => {
    const { baseUrl, images } = presets[kind]!;
    return { kind, name: "", baseUrl, model: "", images, guests: false, key: "", default: false };
  };
  const [fields, setFields] = useState(saved ? { ...saved, key: "", default: false } : fresh("anthropic"));
  const [models, setModels] = useState<string[]>();
  const [outcome, setOutcome] = useState<Outcome>();
  const set = (changed: Partial<typeof fields>) => (setFields({ ...fields, ...changed }), setOutcome(undefined));
  const preset = presets[fields.kind]!;
  const keepsKey = saved?.key === "saved" && saved.baseUrl === fields.baseUrl.trim().replace(/\/+$/, "");
  const isDefault = !providers.length || providers[0]!.id === saved?.id;
  const isWorking = outcome?.tone === "working";
  const form: Form = {
    ...fields,
    name: oneLine(fields.name),
    model: oneLine(fields.model),
    key: fields.key || undefined,
  };

  function run(text: string, work: () => Promise<Outcome | undefined>) {
    setOutcome({ tone: "working", text });
    work().then(setOutcome, (error) => setOutcome({ tone: "bad", text: adviceOf(error) }));
  }

  const browse = () =>
    run("Asking for its models…", async () => {
      const found = (await browseModels(form)).models;
      setModels(found);
      return found.length ? undefined : { tone: "bad", text: "It lists no models. Download one, or type a name." };
    });
  const test = () =>
    run("Testing…", async () => {
      const { callsTools } = await tryProvider(form);
      if (callsTools === false) return { tone: "bad", text: CALLS_NO_TOOL };
      return {
        tone: "good",
        text: callsTools ? "Connected, and the model calls tools." : "Connected. Now choose a model.",
      };
    });
  function save(event: FormEvent) {
    event.preventDefault();
    run("Saving…", async () => {
      const { id } = await saveProvider(form);
      if (!saved) useChoice.setState({ providerId: id });
      return void onSaved();
    });
  }

  const typed = models?.includes(fields.model) ? "" : fields.model.toLowerCase();
  const matches = models?.filter((name) => name.toLowerCase().includes(typed));
  return (
    <form className="stack provider-form" onSubmit={save}>
      <div className="pair">
        <label className="field">
          <span>Provider</span>
          <select
            className="input"
            value={fields.kind}
            disabled={!!saved}
            onChange={({ target }) => (set(fresh(target.value)), setModels(undefined))}
          >
            {Object.entries(presets).map(([kind, { label }]) => (
              <option key={kind} value={kind}>
                {label}
              </option>
            ))}
          </select>
        </label>
        <Field label="Name" value={fields.name} placeholder={preset.label} onChange={(name) => set({ name })} />
      </div>
      <Field
        label="Base URL"
        value={fields.baseUrl}
        placeholder={preset.baseUrl || "http://localhost:8080/v1"}
        onChange={(baseUrl) => set({ baseUrl })}
      />
      <Field
        label="API key"
        isSecret
        value={fields.key}
        placeholder={keepsKey ? "Saved. Type to replace it" : preset.key === "required" ? "Required" : "Optional"}
        onChange={(key) => set({ key })}
      />
      <p className="note">
        {saved?.key === "unreadable"
          ? "The saved key was encrypted on another installation. Enter it again."
          : saved?.key === "saved" && !keepsKey
            ? "The saved key is for the old base URL alone. Enter it again."
            : "It is stored encrypted, sent to this base URL alone, and never shown again."}
      </p>
      <div className="with-button">
        <Field label="Model" value={fields.model} onChange={(model) => set({ model })} />
        <button type="button" className="button" disabled={isWorking} onClick={browse}>
          Browse models
        </button>
      </div>
      {!!matches?.length && (
        <ul className="assistant-rows models" aria-label="Models">
          {matches.map((model) => (
            <li key={model}>
              <button type="button" aria-current={model === fields.model} onClick={() => set({ model })}>
                {model}
              </button>
            </li>
          ))}
        </ul>
      )}
      <div>
        <Check
          label="The model takes images, so it can look at its work"
          checked={fields.images}
          onChange={(images) => set({ images })}
        />
        <Check
          label="People on share links may use it too"
          checked={fields.guests}
          onChange={(guests) => set({ guests })}
        />
        {!isDefault && (
          <Check
            label="Make it the default, for comments and prompts in tools"
            checked={fields.default}
            onChange={(on) => set({ default: on })}
          />
        )}
      </div>
      {outcome && (
        <p
          className={outcome.tone === "bad" ? "problem" : "note doing"}
          data-tone={outcome.tone}
          role={outcome.tone === "bad" ? "alert" : "status"}
        >
          {isWorking && <LoaderCircle className="spinning" size={14} aria-hidden />} {outcome.text}
        </p>
      )}
      <footer>
        <button type="button" className="button" disabled={isWorking} onClick={test}>
          Test connection
        </button>
        <button type="button" className="button quiet" onClick={onCancel}>
          Cancel
        </button>
        <button className="button primary" disabled={isWorking}>
          Save
        </button>
      </footer>
    </form>
  );
}

interface FieldProps {
  label: string;
  value: string;
  placeholder?: string;
  isSecret?: boolean;
  onChange: (value: string) => void;
}

const Field = ({ label, isSecret, onChange, ...input }: FieldProps) => (
  <label className="field">
    <span>{label}</span>
    <input
      className="input"
      type={isSecret ? "password" : "text"}
      autoComplete={isSecret ? "new-password" : "off"}
      spellCheck={false}
      onChange={({ target }) => onChange(target.value)}
      {...input}
    />
  </label>
);

const Check = ({ label, checked, onChange }: { label: string; checked: boolean; onChange: (on: boolean) => void }) => (
  <label className="check">
    <input type="checkbox" checked={checked} onChange={({ target }) => onChange(target.checked)} />
    {label}
  </label>
);
