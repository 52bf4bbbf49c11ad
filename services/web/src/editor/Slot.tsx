import { FEATURES, type Feature } from "./features";

/** What each feature puts in one place of the editor. */
export function Slot({ name }: { name: Exclude<keyof Feature, "start" | "sides"> }) {
  // oxlint-disable-next-line no-array-index-key -- the list never changes
  return FEATURES.map(({ [name]: Part }, index) => Part && <Part key={index} />);
}
