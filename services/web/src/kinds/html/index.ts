import type { Views } from "../view";
import { Html } from "./Html";

export const HTML_KINDS = { html: { View: Html, hasLabel: false } } satisfies Partial<Views>;
