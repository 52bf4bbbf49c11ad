import type { LucideIcon } from "lucide-react";
import type { Point } from "../../model/records";
import type { Editor } from "../Editor";
import { toPage } from "../camera";

/** Something that a person can ask for by name. The palette, the context menu and the shortcuts all list these. */
export interface Command {
  id: string;
  label: string;
  /** Its heading in the palette. */
  group: string;
  icon?: LucideIcon;
  /** Such as "Mod+Shift+Z", where Mod is Ctrl, or Command on a Mac. The first is the one shown. */
  keys?: string[];
  /** Viewers are not offered it. */
  writes?: boolean;
  /** Where else it is offered: the context menu, one of its submenus (named by `group`), or the toolbar's Insert menu. */
  place?: "menu" | "submenu" | "insert";
  /** The browser acts on its keys, so they are only shown. */
  native?: boolean;
  enabled?(editor: Editor): boolean;
  checked?(editor: Editor): boolean;
  /** `at` is the page point of the context menu or else of the middle of the screen. */
  run(editor: Editor, at: Point): unknown;
}

const commands = new Map<string, Command>();

export function registerCommands(...added: Command[]): void {
  for (const command of added)
    commands.set(command.id, { ...command, run: (editor, at) => editor.hands.command(() => command.run(editor, at)) });
}

export const allCommands = () => [...commands.values()];

export const isAvailable = (editor: Editor, command: Command) =>
  (editor.canEdit || !command.writes) && (command.enabled?.(editor) ?? true);

export const commandNamed = (id: string) => commands.get(id)!;

export function runCommand(
  editor: Editor,
  id: string,
  at: Point = toPage(editor.state.camera, [innerWidth / 2, innerHeight / 2]),
): void {
  if (isAvailable(editor, commandNamed(id))) commandNamed(id).run(editor, at);
}
