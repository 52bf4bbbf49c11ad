import { IconButton } from "../../ui/IconButton";
import { MenuItem } from "../../ui/Menu";
import { commandNamed, isAvailable, runCommand } from "../commands/registry";
import { useEditor } from "../context";
import { spelled } from "../shortcuts";

/** Undefined where it is not offered to this person. */
function useCommand(id: string) {
  const editor = useEditor();
  const command = commandNamed(id);
  const { icon, label, keys, writes } = command;
  if (!icon || (writes && !editor.canEdit)) return undefined;
  const control = { icon, label, shortcut: keys?.[0] && spelled(keys[0]), disabled: !isAvailable(editor, command) };
  return { control, run: () => runCommand(editor, id) };
}

export function CommandButton({ id }: { id: string }) {
  const command = useCommand(id);
  return command && <IconButton small {...command.control} onClick={command.run} />;
}

export function CommandItem({ id }: { id: string }) {
  const command = useCommand(id);
  return command && <MenuItem {...command.control} onSelect={command.run} />;
}
