import { Arrow } from "./Arrow";
import { Figure } from "./Figure";
import { Freehand } from "./Freehand";
import { Image } from "./Image";
import { Line } from "./Line";
import { Shape } from "./Shape";
import { Slot } from "./Slot";
import { Table } from "./Table";
import { Text } from "./Text";
import { BLOCK_KINDS } from "./blocks";
import { HTML_KINDS } from "./html";
import { PRESENT_KINDS } from "./present";
import type { Views } from "./view";
import "./insert";

/** Each kind's view. The compiler asks for one here when the server gains a kind. */
export const KINDS: Views = {
  shape: { View: Shape, hasLabel: true },
  text: { View: Text, hasLabel: true },
  arrow: { View: Arrow, hasLabel: true },
  line: { View: Line, hasLabel: false },
  freehand: { View: Freehand, hasLabel: false },
  image: { View: Image, hasLabel: false },
  table: { View: Table, hasLabel: true },
  slot: { View: Slot, hasLabel: false },
  math: { View: Figure, hasLabel: true },
  diagram: { View: Figure, hasLabel: true },
  ...BLOCK_KINDS,
  ...HTML_KINDS,
  ...PRESENT_KINDS,
};
