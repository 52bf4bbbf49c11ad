import { defineConfig } from "vite";
import { VitePWA } from "vite-plugin-pwa";

export default defineConfig({
  build: {
    outDir: "../impasto/static/app",
    emptyOutDir: true,
    chunkSizeWarningLimit: 1100,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  plugins: [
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
