import type { Element, Filled, Records } from "./records";

/* A canvas's variables as elements show them. The server's canvas/variables.py has the same rules. */

export type Variable = Filled<"variables">;

export const NAME = /^[A-Za-z][\w-]{0,39}$/;
const PLACEHOLDER = /\{\{ *([A-Za-z][\w-]{0,39}) *\}\}/g;
const CONTENT_LINE = /^[ \t]*\/\/[ \t]*@var\b.*/gm;
const TEXTS = ["text", "title", "url", "html", "js"];
const MAX_GROWTH = 200_000;

type Values = Map<string, string>;

/** Under a symbol, the values travel with copies of a record, and are never stored or sent with it. */
const VALUES = Symbol("values");
const valuesOf = (element: Element) => (element as { [VALUES]?: Values })[VALUES];
const latest = new WeakMap<Records, Values>();

export function shownValue({ kind, value, format }: Variable): string {
  if (kind !== "date") return value;
  const now = new Date();
  const today = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  const iso = value === "today" ? today : value;
  const date = new Date(`${iso}T00:00Z`);
  if (date.toJSON()?.slice(0, 10) !== iso) return value;
  return format === "iso" ? iso : date.toLocaleDateString("en-US", { dateStyle: format, timeZone: "UTC" });
}

/**
 * Hand the values to the elements that ask for some. One whose values change is replaced, and so drawn again.
 * `touched` names the elements that are new since the last call. Gives it back, or nothing if others have changed too.
 */
export function bindValues(records: Records, touched?: string[]): string[] | undefined {
  if (!records.variables.size && !latest.has(records)) return touched;
  const live = [...records.variables.values()].filter(({ removed }) => !removed);
  const [next, last] = [new Map(live.map((one) => [one.id, shownValue(one)])), latest.get(records)];
  const values = last?.size === next.size && [...next].every(([name, value]) => last.get(name) === value) ? last : next;
  latest.set(records, values);
  const ids = values === last ? touched : undefined;
  for (const id of ids ?? records.elements.keys()) {
    const element = records.elements.get(id);
    if (element && valuesOf(element) !== values && templates(element).length)
      records.elements.set(id, Object.assign({ ...element }, { [VALUES]: values }));
  }
  return ids;
}

function templates(element: Element): [string, string][] {
  if (element.kind === "math" || element.kind === "diagram") return [];
  const fields = element as unknown as Record<string, string | undefined>;
  const names = element.kind === "table" ? Object.keys(element).filter((name) => name.startsWith("cell:")) : TEXTS;
  return names.flatMap((name): [string, string][] => (fields[name]?.includes("{{") ? [[name, fields[name]]] : []));
}

export const namesIn = (element: Element) =>
  templates(element)
    .map(([name, text]) => (name === "js" ? (text.match(CONTENT_LINE) ?? []).join("\n") : text))
    .flatMap((text) => [...text.matchAll(PLACEHOLDER)].map((found) => found[1]!));

const inMarkup = (value: string) => value.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
const inString = (value: string) =>
  JSON.stringify(value)
    .slice(1, -1)
    .replace(/['\u2028\u2029]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** The element as it shows. Never write this back: the stored element keeps its placeholders. */
export function withValues<Kind extends Element>(element: Kind): Kind {
  const values = valuesOf(element);
  if (!values) return element;
  let room = MAX_GROWTH;
  const fill = (text: string, escape: (value: string) => string) =>
    text.replace(PLACEHOLDER, (placeholder, name: string) => {
      const value = values.get(name);
      return value === undefined || (room -= value.length) < 0 ? placeholder : escape(value);
    });
  const filled = templates(element).map(([name, text]) => [
    name,
    name === "js"
      ? text.replace(CONTENT_LINE, (line) => fill(line, inString))
      : fill(text, name === "html" ? inMarkup : String),
  ]);
  return { ...element, ...Object.fromEntries(filled) };
}
