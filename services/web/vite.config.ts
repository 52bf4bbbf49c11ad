import { type Plugin, defineConfig } from "vite";
import { VitePWA } from "vite-plugin-pwa";

/** Names in the page what its first script will import, so that the browser need not run that script to find out. */
const preloading: Plugin = {
  name: "preloading",
  transformIndexHtml(_, { bundle, chunk }) {
    const link = (file: string, attrs: object) => ({
      tag: "link",
      attrs: { ...attrs, crossorigin: true, href: `/${file}` },
      injectTo: "head" as const,
    });
    return (chunk?.dynamicImports ?? []).flatMap((script) => [
      link(script, { rel: "modulepreload" }),
      ...[...(bundle![script]!.viteMetadata?.importedCss ?? [])].map((css) =>
        link(css, { rel: "preload", as: "style" }),
      ),
    ]);
  },
};

export default defineConfig({
  build: {
    outDir: "../impasto/static/app",
    emptyOutDir: true,
    chunkSizeWarningLimit: 1100,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  plugins: [
    preloading,
    VitePWA({
      strategies: "injectManifest",
      srcDir: "src/sync",
      filename: "sw.ts",
      injectRegister: false,
      manifest: false,
      injectManifest: {
        globPatterns: ["assets/**", "index.html"],
        // The server gives the page for any canvas id, and has no /index.html.
        modifyURLPrefix: { "index.html": "c/offline" },
        maximumFileSizeToCacheInBytes: 8_000_000,
        rollupFormat: "iife",
        buildPlugins: { vite: [{ name: "quiet", config: () => ({ logLevel: "error" }) }] },
      },
    }),
  ],
});
