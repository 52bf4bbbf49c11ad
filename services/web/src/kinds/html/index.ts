import type { Views } from "../view";

export const HTML_KINDS = {} satisfies Partial<Views>;
