import type { Listed } from "../api/canvases";
import type { Token } from "../api/tokens";
import type { Filters } from "./api";

export interface Known {
  canvases: Listed[];
  tokens: Token[];
  tools: string[];
}

interface Props {
  filters: Filters;
  known?: Known;
  onChange: (filters: Filters) => void;
}

/** An input of this type shows the local time, with no zone. */
function asLocal(time: string | undefined): string {
  const moment = new Date(time ?? NaN);
  if (Number.isNaN(+moment)) return "";
  return new Date(+moment - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function FilterForm({ filters, known, onChange }: Props) {
  const set = (name: keyof Filters, value: string) => onChange({ ...filters, [name]: value || undefined });
  const names = (kind: Token["kind"]) => known?.tokens.filter((token) => token.kind === kind).map(({ name }) => name);
  const canvases = known?.canvases ?? [];
  const isUnlisted = filters.canvasId && !canvases.some(({ canvasId }) => canvasId === filters.canvasId);

  const text = (name: keyof Filters, label: string, suggestions: string[] = []) => (
    <label className="field">
      <span>{label}</span>
      <input
        className="input"
        list={`audit-${name}`}
        placeholder="Any"
        maxLength={200}
        value={filters[name] ?? ""}
        onChange={(event) => set(name, event.target.value)}
      />
      <datalist id={`audit-${name}`}>
        {[...new Set(suggestions)].map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </label>
  );
  const time = (name: "since" | "until", label: string) => (
    <label className="field">
      <span>{label}</span>
      <input
        className="input"
        type="datetime-local"
        max="9999-12-31T00:00"
        value={asLocal(filters[name])}
        onChange={({ target }) => set(name, target.value && new Date(target.value).toISOString())}
      />
    </label>
  );

  return (
    <search className="audit-filters" aria-label="Filters">
      {text("user", "User", names("human"))}
      {text("agent", "Agent", names("agent"))}
      {text("session_id", "Session")}
      <label className="field">
        <span>Canvas</span>
        <select className="input" value={filters.canvasId ?? ""} onChange={(e) => set("canvasId", e.target.value)}>
          <option value="">Any</option>
          {isUnlisted && <option>{filters.canvasId}</option>}
          {canvases.map(({ canvasId, name }) => (
            <option key={canvasId} value={canvasId}>
              {name}
            </option>
          ))}
        </select>
      </label>
      {text("tool", "Tool", known?.tools)}
      <label className="field">
        <span>Outcome</span>
        <select className="input" value={filters.outcome ?? ""} onChange={(e) => set("outcome", e.target.value)}>
          <option value="">Any</option>
          <option value="ok">Done</option>
          <option value="refused">Refused</option>
        </select>
      </label>
      {time("since", "From")}
      {time("until", "Until")}
    </search>
  );
}
