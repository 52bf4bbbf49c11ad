// The server measures and draws with the same font files that the client is served.
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

const EMOJI = "Noto Color Emoji";
const FAMILIES = JSON.parse(readFileSync(new URL("../../impasto/render/bundled_fonts.json", import.meta.url), "utf8"));
const WEIGHTS = ["Thin", "ExtraLight", "Light", "Regular", "Medium", "SemiBold", "Bold", "ExtraBold", "Black"];

/** A TrueType file less one table: a 12-byte header, 16 bytes about each table, then the tables. */
function without(tag, font) {
  const all = Array.from({ length: font.readUInt16BE(4) }, (_, i) => font.subarray(12 + 16 * i, 28 + 16 * i));
  const entries = all.filter((entry) => entry.toString("latin1", 0, 4) !== tag);
  const [count, power] = [entries.length, Math.floor(Math.log2(entries.length))];
  [count, 16 << power, power, 16 * count - (16 << power)].forEach((value, i) => font.writeUInt16BE(value, 4 + 2 * i));
  let offset = 12 + 16 * count;
  const tables = entries.map((entry) => {
    const [start, length] = [entry.readUInt32BE(8), entry.readUInt32BE(12)];
    const table = Buffer.concat([font.subarray(start, start + length)], Math.ceil(length / 4) * 4);
    entry.writeUInt32BE(offset, 8);
    offset += table.length;
    return table;
  });
  return Buffer.concat([font.subarray(0, 12), ...entries, ...tables]);
}

const target = new URL("../../impasto/static/fonts/", import.meta.url);
rmSync(target, { recursive: true, force: true });
mkdirSync(target, { recursive: true });

for (const [family, { weights, italic }] of Object.entries(FAMILIES)) {
  const name = family.replaceAll(" ", "");
  // A family that no package has is kept in fonts/, under the names that its files are served by.
  const kept = (file) => new URL(`../fonts/${name}-${file}`, import.meta.url);
  if (existsSync(kept("Regular.ttf"))) {
    for (const file of ["Regular.ttf", "LICENSE.txt"]) copyFileSync(kept(file), new URL(`${name}-${file}`, target));
    continue;
  }
  const folder = `../node_modules/@expo-google-fonts/${family.toLowerCase().replaceAll(" ", "-")}/`;
  const source = (file) => new URL(folder + file, import.meta.url);
  for (const weight of weights) {
    for (const slant of italic ? ["", "Italic"] : [""]) {
      const style = `${weight}${WEIGHTS[weight / 100 - 1]}${slant && "_Italic"}`;
      const font = readFileSync(source(`${style}/${name}_${style}.ttf`));
      const file = `${name}-${{ 400: "Regular", 700: "Bold" }[weight] ?? weight}${slant}.ttf`;
      // Four fifths of the emoji font is a second copy of its pictures, as SVG.
      writeFileSync(new URL(file, target), family === EMOJI ? without("SVG ", font) : font);
    }
  }
  copyFileSync(source("LICENSE_FONT"), new URL(`${name}-LICENSE.txt`, target));
}
