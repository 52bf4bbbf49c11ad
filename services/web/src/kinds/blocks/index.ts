import type { Views } from "../view";
import { Drawn } from "./Drawn";

export const BLOCK_KINDS = {
  code: { View: Drawn, hasLabel: true },
  drawing: { View: Drawn, hasLabel: false },
  icon: { View: Drawn, hasLabel: false },
  phone: { View: Drawn, hasLabel: false },
  qr: { View: Drawn, hasLabel: true },
  window: { View: Drawn, hasLabel: true },
} satisfies Partial<Views>;
