import { useEffect, useRef } from "react";
import { exactTime } from "../../model/animation/timeline";
import { clamp } from "../../model/geometry";
import { DraftInput } from "../../ui/DraftInput";
import { asHex } from "../../ui/color";

export type Range = readonly [least: number, most: number];

interface Props<Value> {
  label: string;
  value: Value;
  onChange: (value: NonNullable<Value>) => void;
}

interface NumberProps extends Props<number | null> {
  range: Range;
  step?: number;
  /** For a field that may be left empty. */
  blank?: { means: string; onClear: () => void };
  disabled?: boolean;
}

export function NumberField({ label, value, range, step = 0.1, blank, disabled, onChange }: NumberProps) {
  const read = (text: string) => clamp(exactTime(parseFloat(text.replace(",", "."))), ...range);
  return (
    <label className="field">
      <span className="clipped">{label}</span>
      <DraftInput
        className="input"
        inputMode="decimal"
        value={`${value ?? ""}`}
        placeholder={blank?.means}
        disabled={disabled}
        stepped={(text, by) => `${read(`${(read(text) || 0) + by * step}`)}`}
        onCommit={(text) => (text.trim() ? Number.isNaN(read(text)) || onChange(read(text)) : blank?.onClear())}
      />
    </label>
  );
}

export const Choice = ({ label, value, choices, onChange }: Props<string> & { choices: string[] }) => (
  <label className="field">
    <span>{label}</span>
    <select className="input" value={value} onChange={(event) => onChange(event.target.value)}>
      {[...new Set([...choices, value])].map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  </label>
);

/** React's onChange fires all through a drag in the picker. The browser's own fires once, at its end. */
export function ColorField({ label, value, onChange }: Props<string>) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const [node, changed] = [input.current!, () => onChange(input.current!.value)];
    node.addEventListener("change", changed);
    return () => node.removeEventListener("change", changed);
  });
  return (
    <label className="field">
      <span className="clipped">{label}</span>
      <input ref={input} key={value} className="input" type="color" defaultValue={asHex(value)} />
    </label>
  );
}
