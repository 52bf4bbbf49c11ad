import { defineConfig } from "vite";

export default defineConfig({
  build: {
    outDir: "../impasto/static/app",
    emptyOutDir: true,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
