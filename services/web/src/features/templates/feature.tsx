import { LayoutTemplate, SquareDashed } from "lucide-react";
import { add, newElement } from "../../editor/actions";
import { registerCommands } from "../../editor/commands/registry";
import type { Feature } from "../../editor/features";
import { SlotRoles } from "./SlotRoles";
import { Templates } from "./Templates";
import "./templates.css";

registerCommands({
  id: "insert.slot",
  label: "Slot",
  group: "Insert",
  icon: SquareDashed,
  writes: true,
  place: "insert",
  run(editor, [x, y]) {
    const box = { x: Math.round(x) - 120, y: Math.round(y) - 80, width: 240, height: 160 };
    add(editor, [newElement(editor, "slot", box)]);
  },
});

export default {
  SelectionProperties: SlotRoles,
  sides: [{ side: "templates", label: "Templates", icon: LayoutTemplate, writes: true, Content: Templates }],
} satisfies Feature;
