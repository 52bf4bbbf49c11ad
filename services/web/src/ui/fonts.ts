import { EMOJI_FONT, FONT_RANGES, FONT_STACKS, HAN_FONTS } from "../generated/model";

const FIRST_HAN_FONT = "Noto Sans SC";
const hanFonts = Object.entries(HAN_FONTS).map(([family, sign]) => ({ family, sign: new RegExp(sign) }));

/** Prefixed, so that a font of the same name on this machine is never used in place of the server's. */
const faceName = (family: string) => `Impasto ${family}`;

/** The text decides whether its Han characters are drawn as Chinese, Japanese or Korean. */
export function fontStack(stack: keyof typeof FONT_STACKS, text = ""): string {
  const hanFont = hanFonts.find(({ sign }) => sign.test(text))?.family ?? FIRST_HAN_FONT;
  const families = FONT_STACKS[stack].flatMap((family) => (family === FIRST_HAN_FONT ? [hanFont, family] : [family]));
  return [...[...new Set(families)].map((family) => `"${faceName(family)}"`), "sans-serif"].join(", ");
}

/** The characters that the server leaves out too. Browsers disagree on how to draw them. */
export const printable = (text: string) => text.replace(/[^\P{Cc}\t\n]|[\ufffe\uffff]/gu, "");

/** The browser fetches a face only when some text has a character in its range that no earlier face has. */
export function declareFonts(): void {
  const ranges: Record<string, string> = FONT_RANGES;
  for (const family of new Set(Object.values(FONT_STACKS).flat())) {
    const unicodeRange = (ranges[family] ?? "0-10FFFF").replace(/\S+/g, "U+$&").replaceAll(" ", ",");
    const isEmoji = family === EMOJI_FONT;
    for (const [style, weight] of Object.entries(isEmoji ? { Regular: "400 700" } : { Regular: "400", Bold: "700" })) {
      // A browser that cannot paint this kind of colour font skips it, and uses the system's emoji.
      const source = `url(/fonts/${family.replaceAll(" ", "")}-${style}.ttf)${isEmoji ? " tech(color-COLRv1)" : ""}`;
      document.fonts.add(new FontFace(faceName(family), source, { weight, unicodeRange, display: "swap" }));
    }
  }
}
