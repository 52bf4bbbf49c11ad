// The server measures and draws with the same font files that the client is served.
import { copyFileSync, mkdirSync, rmSync } from "node:fs";

const target = new URL("../../impasto/static/fonts/", import.meta.url);
rmSync(target, { recursive: true, force: true });
mkdirSync(target, { recursive: true });

for (const family of ["Inter", "JetBrains Mono", "Noto Sans SC", "Noto Emoji"]) {
  const name = family.replaceAll(" ", "");
  const folder = `../node_modules/@expo-google-fonts/${family.toLowerCase().replaceAll(" ", "-")}/`;
  const copy = (from, to) => copyFileSync(new URL(folder + from, import.meta.url), new URL(to, target));
  copy(`400Regular/${name}_400Regular.ttf`, `${name}-Regular.ttf`);
  copy(`700Bold/${name}_700Bold.ttf`, `${name}-Bold.ttf`);
  copy("LICENSE_FONT", `${name}-LICENSE.txt`);
}
