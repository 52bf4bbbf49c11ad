import { IconButton } from "../../ui/IconButton";
import { MenuItem } from "../../ui/Menu";
import { allCommands, isAvailable } from "../commands/registry";
import { useEditor } from "../context";

function useCommand(id: string) {
  const editor = useEditor();
  const command = allCommands().find((command) => command.id === id);
  if (!command?.icon || (command.writes && !editor.canEdit)) return undefined;
  const { icon, label } = command;
  return { icon, label, disabled: !isAvailable(editor, command), run: () => void command.run(editor, [0, 0]) };
}

export function CommandButton({ id }: { id: string }) {
  const found = useCommand(id);
  if (!found) return null;
  const { run, ...button } = found;
  return <IconButton small {...button} onClick={run} />;
}

export function CommandItem({ id }: { id: string }) {
  const found = useCommand(id);
  if (!found) return null;
  const { run, ...item } = found;
  return <MenuItem {...item} onSelect={run} />;
}
