import { Image, Sigma, Table, Type, Workflow } from "lucide-react";
import { toast } from "sonner";
import { messageOf } from "../../api/http";
import type { Editor } from "../../editor/Editor";
import { useEditor, useEditorState } from "../../editor/context";
import { filledFrom } from "../../kinds/grid";
import { EXAMPLES } from "../../kinds/insert";
import type { Element, Fields } from "../../model/records";
import { contentOf } from "../../model/slots";
import { IconButton } from "../../ui/IconButton";
import { chooseFile } from "../../ui/chooseFile";
import { fill, selectedSlot } from "./filling";

const typed =
  (kind: "text" | "table" | "math" | "diagram", fields: (slot: Element) => Fields) => (editor: Editor, slot: Element) =>
    editor.set({ editing: fill(editor, slot, kind, fields(slot)).id });

const chooseImage = (editor: Editor, slot: Element) =>
  chooseFile("image/*", (file) =>
    editor.uploads.add(file).then(
      ({ src }) => fill(editor, editor.element(slot.id) ?? slot, "image", { src, fit: "cover" }),
      (error) => toast.error(`${file.name} was not added.`, { description: messageOf(error) }),
    ),
  );

const blank = Array.from({ length: 3 }, () => ["", ""]);

const ROLES = [
  {
    label: "Text",
    icon: Type,
    put: typed("text", ({ name, height }) => ({ text: name || "Text", leastHeight: height })),
  },
  { label: "Image", icon: Image, put: chooseImage },
  {
    label: "Table",
    icon: Table,
    put: typed("table", ({ height }) => ({ ...filledFrom({}, 0, 0, blank), leastHeight: height })),
  },
  { label: "Math", icon: Sigma, put: typed("math", () => ({ text: EXAMPLES.math })) },
  { label: "Diagram", icon: Workflow, put: typed("diagram", () => ({ text: EXAMPLES.diagram })) },
];

export function SlotRoles() {
  const editor = useEditor();
  const elements = useEditorState((state) => state.elements);
  useEditorState((state) => state.selection);
  const slot = selectedSlot(editor);
  if (!slot) return null;
  const verb = contentOf(slot, elements) ? "Replace" : "Fill";
  return (
    <div className="slot-roles" role="group" aria-label={`${verb} the slot`}>
      <span>{verb} with</span>
      {ROLES.map(({ label, icon, put }) => (
        <IconButton
          key={label}
          small
          icon={icon}
          label={`${verb} with ${label.toLowerCase()}`}
          onClick={() => put(editor, slot)}
        />
      ))}
    </div>
  );
}
