import { Check, ChevronRight } from "lucide-react";
import { ContextMenu } from "radix-ui";
import { type MouseEvent, type ReactNode, useRef } from "react";
import type { Point } from "../../model/records";
import { focusStage } from "../actions";
import { toPage } from "../camera";
import { useEditor } from "../context";
import { middleOfView } from "../framing";
import { elementAt, enteredGroups, withGroups } from "../picking";
import { spelled } from "../shortcuts";
import { isOwnInput } from "../stage/input";
import { type Command, allCommands, isAvailable } from "./registry";
import { holds } from "../../model/geometry";
import { frameOf } from "../../model/transforms";

/** The stage's context menu: by the right button, a long press or the menu key. */
export function StageMenu({ onOpen, children }: { onOpen: () => void; children: ReactNode }) {
  const editor = useEditor();
  /** Where a pointer was last pressed, unless a key was pressed since. */
  const pressed = useRef<Point>(undefined);

  function opened() {
    onOpen();
    const [at, selected] = [pressed.current, editor.selected()];
    if (!at) return;
    const element = elementAt(editor, at) ?? elementAt(editor, at, true);
    const isOnSelection = element ? selected.includes(element) : selected.length > 0 && holds(frameOf(selected), at);
    if (!isOnSelection) editor.set({ selection: element ? withGroups(editor, [element], enteredGroups(editor)) : [] });
  }

  return (
    <ContextMenu.Root modal={false} onOpenChange={(isOpen) => isOpen && opened()}>
      <ContextMenu.Trigger
        asChild
        onPointerDown={({ clientX, clientY }) => (pressed.current = toPage(editor.state.camera, [clientX, clientY]))}
        onKeyDown={() => (pressed.current = undefined)}
        // A text that is being edited keeps the browser's own menu.
        onContextMenuCapture={(event: MouseEvent) => isOwnInput(event.nativeEvent) && event.stopPropagation()}
      >
        {children}
      </ContextMenu.Trigger>
      <ContextMenu.Portal>
        <ContextMenu.Content className="menu" collisionPadding={8} aria-label="Canvas" onCloseAutoFocus={keepFocus}>
          <Items at={() => pressed.current ?? middleOfView(editor)} />
        </ContextMenu.Content>
      </ContextMenu.Portal>
    </ContextMenu.Root>
  );
}

/** A command may have given the focus to a text or a dialog. Otherwise it goes back to the stage. */
export function keepFocus(event: Event): void {
  event.preventDefault();
  if (document.activeElement === document.body) focusStage();
}

/** An open menu or dialog holds on to the focus, so a command runs once it has closed. */
export const afterClosing = (action: () => unknown) => void setTimeout(action);

function Items({ at }: { at: () => Point }) {
  const editor = useEditor();
  const available = allCommands().filter((command) => command.place && isAvailable(editor, command));
  const sections = Map.groupBy(
    available.filter(({ place }) => place === "menu"),
    ({ group }) => group,
  );
  const submenus = Map.groupBy(
    available.filter(({ place }) => place === "submenu"),
    ({ group }) => group,
  );

  function item(command: Command) {
    const { id, label, keys, icon: Icon, checked, run } = command;
    const isChecked = checked?.(editor);
    const Item = checked ? ContextMenu.CheckboxItem : ContextMenu.Item;
    return (
      <Item key={id} {...(checked && { checked: isChecked })} onSelect={() => afterClosing(() => run(editor, at()))}>
        {isChecked ? <Check size={16} aria-hidden /> : Icon && <Icon size={16} strokeWidth={1.75} aria-hidden />}
        {label}
        {keys && <kbd aria-hidden>{spelled(keys[0]!)}</kbd>}
      </Item>
    );
  }

  return (
    <>
      {[...sections].map(([group, commands]) => (
        <ContextMenu.Group key={group}>
          {commands.map(item)}
          <ContextMenu.Separator />
        </ContextMenu.Group>
      ))}
      {[...submenus].map(([group, commands]) => (
        <ContextMenu.Sub key={group}>
          <ContextMenu.SubTrigger className="submenu">
            {group}
            <ChevronRight size={16} aria-hidden />
          </ContextMenu.SubTrigger>
          <ContextMenu.Portal>
            <ContextMenu.SubContent className="menu" collisionPadding={8} sideOffset={6}>
              {commands.map(item)}
            </ContextMenu.SubContent>
          </ContextMenu.Portal>
        </ContextMenu.Sub>
      ))}
    </>
  );
}
