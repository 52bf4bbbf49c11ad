import type { Views } from "../view";

export const BLOCK_KINDS = {} satisfies Partial<Views>;
