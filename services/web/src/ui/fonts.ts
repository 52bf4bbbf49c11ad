import { FONT_STACKS } from "../generated/model";

/** Prefixed, so that a font of the same name on this machine is never used in place of the server's. */
const faceName = (family: string) => `Impasto ${family}`;

export const fontStack = (stack: keyof typeof FONT_STACKS) =>
  [...FONT_STACKS[stack].map((family) => `"${faceName(family)}"`), "sans-serif"].join(", ");

/** The browser fetches a face only when some text needs it. */
export function declareFonts(): void {
  for (const family of new Set(Object.values(FONT_STACKS).flat())) {
    for (const [style, weight] of Object.entries({ Regular: "400", Bold: "700" })) {
      const source = `url(/fonts/${family.replaceAll(" ", "")}-${style}.ttf)`;
      document.fonts.add(new FontFace(faceName(family), source, { weight, display: "swap" }));
    }
  }
}
