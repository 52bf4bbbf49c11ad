import type { Views } from "../view";
import { Card } from "./Card";
import { Markdown } from "./Markdown";

const card = { View: Card, hasLabel: false };

export const PRESENT_KINDS = {
  chart: card,
  form: card,
  markdown: { View: Markdown, hasLabel: true },
  status: card,
  terminal: card,
  tracker: card,
  views: card,
  workflow: card,
} satisfies Partial<Views>;
