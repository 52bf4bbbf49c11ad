const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** Made on first use, since loading the locale would hold up the opening of every page. */
let relative: Intl.RelativeTimeFormat | undefined;

export function timeAgo(seconds: number): string {
  const age = Date.now() / 1000 - seconds;
  const unit = UNITS.find(([, length]) => age >= length);
  if (!unit) return "just now";
  relative ??= new Intl.RelativeTimeFormat("en", { numeric: "auto" });
  return relative.format(-Math.floor(age / unit[1]), unit[0]);
}

/** With commas between thousands, and no locale to load. */
export const counted = (count: number, noun: string) =>
  `${`${count}`.replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${count === 1 ? "" : "s"}`;

/** A name is one line. */
export const oneLine = (text: string) =>
  text
    .replace(/\p{Cc}/gu, " ")
    .trim()
    .toWellFormed();

/** "strokeWidth" becomes "Stroke width". */
export function inWords(name: string): string {
  const words = name.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[_-]/g, " ");
  return words.charAt(0).toUpperCase() + words.slice(1).toLowerCase();
}

/** The same, for the middle of a sentence. */
export const wordsFor = (name: string) => inWords(name).toLowerCase();

/** Without what the server cannot store: a NUL, or half of a surrogate pair. */
export const storable = (text: string) => text.replaceAll("\0", "").toWellFormed();
