import { touches } from "./geometry";
import type { Element } from "./records";

/** What a slot holds: the one other member of its innermost group, if they meet. */
export function contentOf(slot: Element, elements: Element[]): Element | undefined {
  const [group] = slot.groups;
  const others = group ? elements.filter(({ id, groups }) => groups[0] === group && id !== slot.id) : [];
  const [other] = others;
  return others.length === 1 && other!.kind !== "slot" && touches(slot, other!) ? other : undefined;
}
