import { cutsOf } from "../../../ui/fonts";
import type { Field } from "./fields";

const NAMES = ["Thin", "Extra light", "Light", "Regular", "Medium", "Semibold", "Bold", "Extra bold", "Black"];

interface Props extends Field {
  write: (weight: number) => void;
}

/** It offers the weights that the selection's families have. */
export function WeightControl({ value, subjects, write }: Props) {
  const families = new Set(subjects.map(({ record }) => `${record.fontFamily}`));
  const has = new Set([...families].flatMap((family) => cutsOf(family).map(({ weight }) => weight)));
  const offered = (weight: number) => !has.size || has.has(weight);
  const weights = new Set([
    ...NAMES.map((_, index) => (index + 1) * 100).filter(offered),
    ...(value ? [Number(value)] : []),
  ]);
  return (
    <label className="field">
      <span>Weight</span>
      <select className="input" value={Number(value ?? 0)} onChange={(event) => write(Number(event.target.value))}>
        {value === undefined && <option value={0}>Mixed</option>}
        {[...weights]
          .sort((a, b) => a - b)
          .map((weight) => (
            <option key={weight} value={weight}>
              {NAMES[weight / 100 - 1] ?? weight}
            </option>
          ))}
      </select>
    </label>
  );
}
