import type { Views } from "../view";

export const PRESENT_KINDS = {} satisfies Partial<Views>;
