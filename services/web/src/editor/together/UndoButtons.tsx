import { Redo2, Undo2 } from "lucide-react";
import { IconButton } from "../../ui/IconButton";
import { registerCommands } from "../commands/registry";
import { useEditor } from "../context";
import { spelled } from "../shortcuts";
import { press } from "./undo";

const STEPS = [
  { id: "undo", label: "Undo", icon: Undo2, keys: ["Mod+Z"] },
  { id: "redo", label: "Redo", icon: Redo2, keys: ["Mod+Shift+Z", "Mod+Y"] },
] as const;

for (const { keys, ...step } of STEPS)
  registerCommands({ ...step, keys: [...keys], group: "Edit", writes: true, run: (editor) => press(editor, step.id) });

export function UndoButtons() {
  const editor = useEditor();
  if (!editor.canEdit) return null;
  return STEPS.map(({ id, label, icon, keys }) => (
    <IconButton key={id} icon={icon} label={label} shortcut={spelled(keys[0])} onClick={() => void press(editor, id)} />
  ));
}
