import { Command as Menu } from "cmdk";
import { Check, Search } from "lucide-react";
import { Dialog } from "radix-ui";
import { useState } from "react";
import { wordsOf } from "../../kinds/grid";
import { type Element, titleOf } from "../../model/records";
import { useEditor } from "../context";
import { middleOfView, reveal } from "../framing";
import { isBindable } from "../gestures/paths";
import { spelled } from "../shortcuts";
import { afterClosing, keepFocus } from "./StageMenu";
import { connect } from "./arrows";
import { allCommands, isAvailable } from "./registry";

const MOST_FOUND = 30;
const UNLISTED = ["palette", "place"];

/** Finds commands by name, and elements on any page by their words. When connecting, it lists only this page's elements. */
export function Palette({ isConnecting }: { isConnecting: boolean }) {
  const editor = useEditor();
  const [query, setQuery] = useState("");
  const wanted = query.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (text: string) => wanted.every((word) => text.toLowerCase().includes(word));
  const close = () => editor.set({ dialog: null });
  const choose = (action: () => unknown) => () => (close(), afterClosing(action));

  const startsWell = ({ label }: { label: string }) =>
    Number(label.toLowerCase().startsWith(query.trim().toLowerCase()));
  const commands = (isConnecting ? [] : allCommands())
    .filter(
      (command) =>
        !UNLISTED.includes(command.id) && matches(`${command.label} ${command.group}`) && isAvailable(editor, command),
    )
    .sort((a, b) => startsWell(b) - startsWell(a));

  const { pages, elements, selection } = editor.state;
  const isOffered = (element: Element) =>
    isConnecting
      ? isBindable(element) && !selection.includes(element.id)
      : !element.removed && !element.hidden && pages.some(({ id }) => id === element.page);
  const found: Element[] = [];
  for (const element of isConnecting ? elements : wanted.length ? editor.replica.records.elements.values() : []) {
    const words = `${wordsOf(element)} ${element.name} ${isConnecting ? titleOf(element) : ""}`;
    if (matches(words) && isOffered(element) && found.push(element) === MOST_FOUND) break;
  }

  function chosen(element: Element) {
    if (isConnecting) return connect(editor, [...editor.selected().filter(isBindable), element]);
    editor.set({ page: element.page, tool: "select" });
    editor.set({ selection: [element.id] });
    const { camera } = editor.state;
    if (camera.zoom < 0.5) editor.set({ camera: { ...camera, zoom: 1 } });
    reveal(editor, [element.id]);
  }

  const title = isConnecting ? "Connect to" : "Commands and search";
  return (
    <Dialog.Root open onOpenChange={close}>
      <Dialog.Portal>
        <Dialog.Overlay className="scrim" />
        <Dialog.Content className="dialog palette" aria-describedby={undefined} onCloseAutoFocus={keepFocus}>
          <Dialog.Title hidden>{title}</Dialog.Title>
          <Menu label={title} shouldFilter={false} vimBindings={false} loop>
            <div className="palette-search">
              <Search size={16} aria-hidden />
              <Menu.Input
                value={query}
                onValueChange={setQuery}
                placeholder={isConnecting ? "Connect to…" : "Type a command, or words on the canvas"}
              />
            </div>
            <Menu.List tabIndex={-1}>
              <Menu.Empty>Nothing matches.</Menu.Empty>
              {[...Map.groupBy(commands, ({ group }) => group)].map(([group, members]) => (
                <Menu.Group key={group} heading={group}>
                  {members.map(({ id, label, icon: Icon, keys, checked, run }) => (
                    <Menu.Item key={id} value={id} onSelect={choose(() => run(editor, middleOfView(editor)))}>
                      <i>{Icon && <Icon size={16} strokeWidth={1.75} aria-hidden />}</i>
                      {label}
                      {checked?.(editor) && <Check size={14} aria-label="on" />}
                      {keys && <kbd>{spelled(keys[0]!)}</kbd>}
                    </Menu.Item>
                  ))}
                </Menu.Group>
              ))}
              {found.length > 0 && (
                <Menu.Group heading="On this canvas">
                  {found.map((element) => (
                    <Menu.Item
                      key={element.id}
                      value={`element ${element.id}`}
                      onSelect={choose(() => chosen(element))}
                    >
                      <span className="clipped">{titleOf(element)}</span>
                      <kbd>{pages.length > 1 ? pages.find(({ id }) => id === element.page)?.name : element.kind}</kbd>
                    </Menu.Item>
                  ))}
                </Menu.Group>
              )}
            </Menu.List>
          </Menu>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
