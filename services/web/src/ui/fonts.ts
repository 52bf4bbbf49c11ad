import BUNDLED from "../../../impasto/render/bundled_fonts.json";
import { EMOJI_FONT, FONT_RANGES, FONT_STACKS, HAN_FONTS } from "../generated/model";
import { remembered } from "./remembered";

/** One file of a family. */
export interface Cut {
  weight: number;
  italic: boolean;
  url: string;
}

const FIRST_HAN_FONT = "Noto Sans SC";
const ASK_AGAIN_MS = 3000;
const MOST_FAMILIES = 1000;
const hanFonts = Object.entries(HAN_FONTS).map(([family, sign]) => ({ family, sign: new RegExp(sign) }));
const GENERIC = new Map([
  ...["", "sans", "sansserif", "systemui"].map((name) => [name, "inter"] as const),
  ...["mono", "monospace"].map((name) => [name, "jetbrainsmono"] as const),
  ["serif", "playfairdisplay"],
]);

/** The same however a family is typed, as on the server. */
export const keyOf = remembered((family) => {
  const key = family.toLowerCase().replace(/,.*|[^a-z0-9]/g, "");
  return GENERIC.get(key) ?? key;
}, MOST_FAMILIES);

const bundledNames = new Map(Object.keys(BUNDLED).map((family) => [keyOf(family), family]));

/** What people call a family that is stored as sans, serif or mono. */
export const titleOfFont = (family: string) => bundledNames.get(keyOf(family)) ?? family;

/** Prefixed, so that a font of the same name on this machine is never used in place of the server's. */
const faceName = (family: string, isFallback = false) =>
  isFallback && family in FONT_RANGES
    ? `Impasto fallback ${family}`
    : `Impasto ${bundledNames.get(keyOf(family)) ?? keyOf(family)}`;

/** The declared families, by key. */
const declared = new Map<string, Cut[]>();
const asked = new Map<string, number>();

export const cutsOf = (family: string) => declared.get(keyOf(family)) ?? [];

function declare(family: string, cuts: Cut[], range?: string): void {
  if (!range) declared.set(keyOf(family), cuts);
  const unicodeRange = (range ?? "0-10FFFF").replace(/\S+/g, "U+$&").replaceAll(" ", ",");
  for (const { weight, italic, url } of cuts) {
    // A browser that cannot paint this kind of colour font skips it, and uses the system's emoji.
    const source = `url(${url})${family === EMOJI_FONT ? " tech(color-COLRv1)" : ""}`;
    const traits = { weight: `${weight}`, style: italic ? "italic" : "normal", unicodeRange };
    document.fonts.add(new FontFace(faceName(family, Boolean(range)), source, { ...traits, display: "swap" }));
  }
}

/** Declare a family that the server has fetched. Until it has, text is drawn as sans, here and there. */
export async function findFamily(family: string): Promise<void> {
  const key = keyOf(family);
  asked.set(key, Date.now());
  const found = await fetch(`/fonts/fetched/${key}/cuts.json`).then(
    (response) => (response.ok ? (response.json() as Promise<Cut[]>) : []),
    () => [],
  );
  if (found.length && !declared.has(key)) declare(family, found);
}

/** The text decides whether its Han characters are drawn as Chinese, Japanese or Korean. */
export function fontStack(family: string, text = ""): string {
  const key = keyOf(family);
  if (!declared.has(key) && Date.now() - (asked.get(key) ?? 0) > ASK_AGAIN_MS) void findFamily(family);
  const hanFont = hanFonts.find(({ sign }) => sign.test(text))?.family ?? FIRST_HAN_FONT;
  return `"${faceName(family)}", ${fallbacks(hanFont)}`;
}

const fallbacks = remembered((hanFont) => {
  const others = FONT_STACKS.sans.flatMap((name) => (name === FIRST_HAN_FONT ? [hanFont, name] : [name]));
  return [...new Set(others.map((name) => `"${faceName(name, true)}"`)), "sans-serif"].join(", ");
}, MOST_FAMILIES);

export const weightOf = ({ bold, fontWeight }: { bold: boolean; fontWeight: number }) =>
  bold ? Math.max(700, fontWeight) : fontWeight;

/** The characters that the server leaves out too. Browsers disagree on how to draw them. */
export const printable = (text: string) => text.replace(/[^\P{Cc}\t\n]|[\ufffe\uffff]/gu, "");

/** The browser fetches a face only when some text has a character in its range that no earlier face has. */
export function declareFonts(): void {
  const ranges: Record<string, string> = FONT_RANGES;
  const named: Record<number, string> = { 400: "Regular", 700: "Bold" };
  for (const [family, has] of Object.entries(BUNDLED)) {
    const cuts = (has.italic ? [false, true] : [false]).flatMap((italic) =>
      has.weights.map((weight) => {
        const name = `${family.replaceAll(" ", "")}-${named[weight] ?? weight}${italic ? "Italic" : ""}`;
        return { weight, italic, url: `/fonts/${name}.ttf` };
      }),
    );
    declare(family, cuts);
    if (family in ranges) declare(family, cuts, ranges[family]);
  }
}
