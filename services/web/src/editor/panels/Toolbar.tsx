import { Minus, Plus, Shapes } from "lucide-react";
import { DropdownMenu, Toolbar as Bar } from "radix-ui";
import { IconButton } from "../../ui/IconButton";
import { MenuItem } from "../../ui/Menu";
import { afterClosing, keepFocus } from "../commands/StageMenu";
import { allCommands, commandNamed, isAvailable, runCommand } from "../commands/registry";
import { useEditor, useEditorState } from "../context";
import { middleOfView } from "../framing";
import { spelled } from "../shortcuts";
import { TOOLS } from "../tools";
import "./toolbar.css";

function CommandButton({ id, icon, pressed }: { id: string; icon?: typeof Plus; pressed?: boolean }) {
  const [editor, command] = [useEditor(), commandNamed(id)];
  return (
    isAvailable(editor, command) && (
      <Bar.Button asChild>
        <IconButton
          icon={icon ?? command.icon!}
          label={command.label}
          shortcut={spelled(command.keys![0]!)}
          aria-pressed={pressed}
          onClick={() => runCommand(editor, id)}
        />
      </Bar.Button>
    )
  );
}

export function Toolbar() {
  const current = useEditorState((state) => state.tool);
  return (
    <Bar.Root className="panel toolbar" aria-label="Tools">
      {TOOLS.map(({ tool }) => (
        <CommandButton key={tool} id={`tool.${tool}`} pressed={tool === current} />
      ))}
      <CommandButton id="image" />
      <InsertMenu />
      <Bar.Separator />
      <CommandButton id="palette" />
    </Bar.Root>
  );
}

function InsertMenu() {
  const editor = useEditor();
  const commands = allCommands().filter((command) => command.place === "insert" && isAvailable(editor, command));
  if (!commands.length) return null;
  return (
    <DropdownMenu.Root modal={false}>
      <Bar.Button asChild>
        <DropdownMenu.Trigger asChild>
          <IconButton icon={Shapes} label="Insert" />
        </DropdownMenu.Trigger>
      </Bar.Button>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="menu" sideOffset={12} collisionPadding={8} onCloseAutoFocus={keepFocus}>
          {commands.map(({ id, icon, label, keys, run }) => (
            <MenuItem
              key={id}
              icon={icon ?? Shapes}
              label={label}
              shortcut={keys && spelled(keys[0]!)}
              onSelect={() => afterClosing(() => run(editor, middleOfView(editor)))}
            />
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function ZoomControls() {
  const editor = useEditor();
  const percent = useEditorState((state) => Math.round(state.camera.zoom * 100));
  return (
    <Bar.Root className="panel zoom" aria-label="Zoom">
      <CommandButton id="zoom.out" icon={Minus} />
      <Bar.Button
        className="icon-button percent"
        aria-label={`${percent}%, reset zoom`}
        onClick={() => runCommand(editor, "zoom.reset")}
      >
        {percent}%
      </Bar.Button>
      <CommandButton id="zoom.in" icon={Plus} />
      <CommandButton id="zoom.fit" />
    </Bar.Root>
  );
}
