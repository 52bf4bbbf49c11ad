import { create } from "zustand";
import { shallow } from "zustand/shallow";

/** White text can be read on each. Violet is for agents alone. */
const PEOPLE = ["#c2255c", "#0b7285", "#c2410c", "#237a34", "#1971c2", "#846358", "#8a6d00", "#526580"];
const AGENTS = ["#7048e8", "#9c36b5", "#5b4b9e"];

/** The colours of those who are here, by actor's key. */
const useHeld = create(() => ({ held: new Map<string, string>() }));

const placeOf = (key: string) =>
  Array.from(key).reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)!) % 9973, 0);

/** Each takes the colour of their key, or the next free one. Keys are sorted, so that every browser agrees. */
function dealt(keys: string[], colors: string[]): [string, string][] {
  const taken = new Set<string>();
  return [...new Set(keys)].sort().map((key) => {
    if (taken.size === colors.length) taken.clear();
    let place = placeOf(key);
    while (taken.has(colors[place % colors.length]!)) place++;
    const color = colors[place % colors.length]!;
    taken.add(color);
    return [key, color];
  });
}

export function dealColors(people: string[], agents: string[]): void {
  const held = new Map([...dealt(people, PEOPLE), ...dealt(agents, AGENTS)]);
  if (!shallow(held, useHeld.getState().held)) useHeld.setState({ held });
}

export function colorOf(key: string, isAgent = false): string {
  const colors = isAgent ? AGENTS : PEOPLE;
  return useHeld.getState().held.get(key) ?? colors[placeOf(key) % colors.length]!;
}

/** `colorOf`, for a component that must be drawn again when the colours are dealt anew. */
export function useColors(): typeof colorOf {
  useHeld();
  return colorOf;
}
