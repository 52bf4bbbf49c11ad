import { create } from "zustand";

/** `code` is the id of the block whose code is being edited. */
export const useDialogs = create<{ gallery: boolean; code: string | null }>(() => ({ gallery: false, code: null }));
