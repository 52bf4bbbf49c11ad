import {
  ClipboardPaste,
  Copy,
  CopyPlus,
  Crop,
  Eye,
  EyeOff,
  Image,
  Lock,
  LockOpen,
  PaintRoller,
  Pipette,
  Plus,
  Scissors,
  TextCursor,
  Trash2,
} from "lucide-react";
import { copiesOf } from "../../model/copies";
import { exact, touches } from "../../model/geometry";
import type { Element, Fields, Point } from "../../model/records";
import { chooseFile } from "../../ui/chooseFile";
import type { Editor } from "../Editor";
import { add, canOpen, change, open, topOf } from "../actions";
import { addImages, copyToClipboard, pasteFromClipboard } from "../clipboard";
import { middleOfView, reveal } from "../framing";
import { STYLE } from "../styles";
import { toolInHand } from "../tools";
import { hasUnlocked } from "./arrange";
import type { Command } from "./registry";

let copiedStyle: Element | undefined;

const hasSelection = (editor: Editor) => editor.selected().length > 0;
const hiddenHere = (editor: Editor) =>
  [...editor.replica.records.elements.values()].filter(
    ({ hidden, removed, page }) => hidden && !removed && page === editor.state.page,
  );
const isLocked = ({ locked }: Element) => locked;
const lockedHere = (editor: Editor) => editor.sheet.those(isLocked);

function theOne(editor: Editor): Element | undefined {
  const [only, other] = editor.state.tool === "select" ? editor.selected() : [];
  return only && !other && canOpen(only) ? only : undefined;
}

function dismiss(editor: Editor, elements: Element[], fields: Fields): void {
  change(editor, elements, () => fields);
  editor.set({ selection: [] });
}

export const removeSelected = (editor: Editor) => dismiss(editor, editor.unlocked(), { removed: true });

/** The middle of the view, or the first place to its right where a new shape covers nothing. */
function freePlace(editor: Editor): Point {
  let [x, y] = middleOfView(editor).map(Math.round) as Point;
  for (let tries = 0; tries < 50; tries++, x += 90) {
    const room = { x: x - 100, y: y - 40, width: 200, height: 80 };
    if (!editor.sheet.within(room).some((other) => other.width < 600 && touches(room, other))) return exact([x, y]);
  }
  return middleOfView(editor);
}

function pasteStyle(editor: Editor): void {
  const source: Fields = { ...copiedStyle };
  change(editor, editor.unlocked(), (element) => {
    // Text has no stroke and an arrow no fill, and neither should take that from a shape.
    const names = STYLE.filter(
      (name) => name in source && name in element && (element.kind === source.kind || source[name] !== "none"),
    );
    return Object.fromEntries(names.map((name) => [name, source[name]]));
  });
}

const editing = { group: "Edit", writes: true, place: "menu", enabled: hasUnlocked } as const;

export const EDIT: Command[] = [
  {
    ...editing,
    id: "cut",
    label: "Cut",
    icon: Scissors,
    keys: ["Mod+X"],
    native: true,
    run: (editor) => copyToClipboard(editor, editor.unlocked()) && removeSelected(editor),
  },
  {
    ...editing,
    id: "copy",
    label: "Copy",
    icon: Copy,
    keys: ["Mod+C"],
    native: true,
    writes: false,
    enabled: hasSelection,
    run: (editor) => copyToClipboard(editor, editor.selected()),
  },
  {
    ...editing,
    id: "paste",
    label: "Paste",
    icon: ClipboardPaste,
    keys: ["Mod+V"],
    native: true,
    enabled: undefined,
    run: pasteFromClipboard,
  },
  {
    ...editing,
    id: "duplicate",
    label: "Duplicate",
    icon: CopyPlus,
    keys: ["Mod+D"],
    enabled: hasSelection,
    run: (editor) => add(editor, copiesOf(editor.selected(), [20, 20], editor.state.page, topOf(editor))),
  },
  { ...editing, id: "remove", label: "Delete", icon: Trash2, keys: ["Delete", "Backspace"], run: removeSelected },
  {
    ...editing,
    id: "text",
    label: "Edit text",
    icon: TextCursor,
    keys: ["Enter", "F2"],
    enabled: (editor) => (theOne(editor)?.kind ?? "image") !== "image",
    run: (editor) => (reveal(editor, editor.state.selection), open(editor, theOne(editor)!)),
  },
  {
    ...editing,
    id: "crop",
    label: "Crop",
    icon: Crop,
    keys: ["Enter"],
    enabled: (editor) => theOne(editor)?.kind === "image",
    run: (editor) => editor.set({ cropping: editor.state.cropping ? null : theOne(editor)!.id }),
  },
  {
    ...editing,
    id: "lock",
    label: "Lock",
    icon: Lock,
    keys: ["Mod+Shift+L"],
    enabled: hasSelection,
    checked: (editor) => !hasUnlocked(editor),
    run(editor) {
      const locked = hasUnlocked(editor);
      change(editor, editor.selected(), () => ({ locked }));
    },
  },
  {
    ...editing,
    id: "hide",
    label: "Hide",
    icon: EyeOff,
    keys: ["Mod+Shift+H"],
    run: (editor) => dismiss(editor, editor.unlocked(), { hidden: true }),
  },
  {
    ...editing,
    id: "unlockAll",
    label: "Unlock all",
    icon: LockOpen,
    enabled: (editor) => !hasSelection(editor) && lockedHere(editor).length > 0,
    run: (editor) => change(editor, lockedHere(editor), () => ({ locked: false })),
  },
  {
    ...editing,
    id: "showAll",
    label: "Show all hidden",
    icon: Eye,
    enabled: (editor) => !hasSelection(editor) && hiddenHere(editor).length > 0,
    run: (editor) => change(editor, hiddenHere(editor), () => ({ hidden: false })),
  },
  {
    ...editing,
    id: "copyStyle",
    label: "Copy style",
    icon: Pipette,
    keys: ["Mod+Alt+C"],
    place: undefined,
    enabled: hasSelection,
    run: (editor) => ([copiedStyle] = editor.selected()),
  },
  {
    ...editing,
    id: "pasteStyle",
    label: "Paste style",
    icon: PaintRoller,
    keys: ["Mod+Alt+V"],
    place: undefined,
    enabled: (editor) => !!copiedStyle && hasUnlocked(editor),
    run: pasteStyle,
  },
  {
    id: "image",
    label: "Image",
    group: "Tools",
    icon: Image,
    keys: ["I"],
    writes: true,
    run: (editor, at) => editor.holdsOff() || chooseFile("image/*", (file) => addImages(editor, [file], at)),
  },
  {
    id: "place",
    label: "Add one with the chosen tool",
    group: "Tools",
    icon: Plus,
    keys: ["Enter"],
    writes: true,
    enabled: (editor) => !!toolInHand(editor).place,
    run(editor) {
      toolInHand(editor).place!(editor, freePlace(editor));
      reveal(editor, editor.state.selection);
    },
  },
];
