import { RadioGroup } from "radix-ui";
import type { ReactNode } from "react";

export interface Choice<Value> {
  value: Value;
  label: string;
  /** Shown in place of the label. */
  picture?: ReactNode;
}

interface Props<Value> {
  label: string;
  choices: Choice<Value>[];
  value: Value | undefined;
  onChange: (value: Value) => void;
}

/** One of a few choices, side by side. */
export function Segments<Value extends string | number>({ label, choices, value, onChange }: Props<Value>) {
  const choose = (chosen: string) => onChange(choices.find((choice) => `${choice.value}` === chosen)!.value);
  return (
    <RadioGroup.Root className="segments" aria-label={label} value={`${value}`} onValueChange={choose}>
      {choices.map((choice) => (
        <RadioGroup.Item
          key={choice.value}
          value={`${choice.value}`}
          {...(choice.picture ? { "aria-label": choice.label, title: choice.label } : {})}
        >
          {choice.picture ?? choice.label}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
