import type { Editor } from "./Editor";
import { allCommands, isAvailable, runCommand } from "./commands/registry";
import { actionForArrowKey } from "./commands/steering";

const IS_MAC = /Mac|iPhone|iPad/.test(navigator.platform);
const PUNCTUATION: Record<string, string> = {
  BracketLeft: "[",
  BracketRight: "]",
  Comma: ",",
  Period: ".",
  Quote: "'",
  Slash: "/",
};
const SYMBOLS: Record<string, string> = IS_MAC ? { Mod: "⌘", Alt: "⌥", Shift: "⇧" } : { Mod: "Ctrl" };

const isWithin = ({ target }: Event, selector: string) => target instanceof Element && !!target.closest(selector);

export const isTyping = (event: Event) =>
  isWithin(event, "input:not([type=checkbox], [type=radio], [type=range]), textarea, select, [contenteditable]");

/** Whether a key or the clipboard is meant for the canvas, and not for a field, menu or dialog. */
export const isForCanvas = (event: Event) =>
  !event.defaultPrevented &&
  !isTyping(event) &&
  !isWithin(event, "[role=dialog], [role=alertdialog], [role=menu], [role=listbox]");

export const isOnStage = ({ target }: Event) =>
  target === document.body || (target instanceof Element && target.matches(".stage"));

/** Keys as this keyboard labels them. */
export const spelled = (keys: string) =>
  keys
    .split(/\+(?!$)/)
    .map((key) => SYMBOLS[key] ?? key)
    .join(IS_MAC ? "" : "+");

export function handleShortcut(editor: Editor, event: KeyboardEvent): void {
  const action = isForCanvas(event) && !event.isComposing ? actionFor(editor, event) : undefined;
  if (!action) return;
  event.preventDefault();
  action();
}

function actionFor(editor: Editor, event: KeyboardEvent): (() => void) | undefined {
  // These keys work the control that has the focus.
  if (/^(Arrow|Enter)/.test(event.key) && !isOnStage(event)) return undefined;
  if (event.key.startsWith("Arrow")) return actionForArrowKey(editor, event);
  for (const chord of chordsOf(event)) {
    const command = allCommands().find(
      (each) => !each.native && each.keys?.some((keys) => keys.toLowerCase() === chord) && isAvailable(editor, each),
    );
    if (command) return () => runCommand(editor, command.id);
  }
  return undefined;
}

/** By the character, then by the key's place, for Shift and Option change the one and other alphabets lack it. */
function chordsOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string[] {
  const isLetter = /^[a-z]$/i.test(key);
  const place = isLetter ? key : (PUNCTUATION[code] ?? code.replace(/^(Key|Digit)/, ""));
  const chord = (name: string, shift: boolean) =>
    [(ctrlKey || metaKey) && "mod", altKey && "alt", shift && "shift", name.toLowerCase()].filter(Boolean).join("+");
  return [chord(key, shiftKey), chord(place, shiftKey), ...(/^[?+]$/.test(key) ? [chord(key, false)] : [])];
}
