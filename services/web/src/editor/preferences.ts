import { create } from "zustand";
import { persist } from "zustand/middleware";

/** Aids that belong to this browser, not to any canvas. */
export const usePreferences = create(
  persist(() => ({ snap: true, grid: false, rulers: false, keepTool: false, keepAspect: false }), {
    name: "impasto.stage",
  }),
);
