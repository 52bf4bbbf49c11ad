import { generateKeyBetween } from "fractional-indexing";
import { toast } from "sonner";
import { DEFAULTS, type KindName, LINE_HEIGHT, MAX_ELEMENTS } from "../generated/model";
import { KINDS } from "../kinds";
import { animationsOfCopies } from "../model/copies";
import { rounded } from "../model/geometry";
import { type Element, type Fields, type Point, type Root, newId } from "../model/records";
import type { Edit } from "../sync/edits";
import { isDarkColor } from "../ui/color";
import type { Editor } from "./Editor";
import { usePreferences } from "./preferences";
import { useStyles } from "./styles";

/** With `waypoints` stored, even as none, the server does not take a copied route's corners for bends. */
const ALWAYS_STORED = new Set("kind page x y width height rotation z name text fill stroke waypoints".split(" "));

export const setting = (root: Root, id: string, fields: Fields): Edit => ({ type: "set", root, id, fields });
export const set = (id: string, fields: Fields) => setting("elements", id, fields);

/** Set fields of several elements, as one event. */
export function change(editor: Editor, elements: Element[], fields: (element: Element) => Fields): void {
  editor.commit(elements.map((element) => set(element.id, fields(element))));
}

export const topOf = (editor: Editor) => editor.state.elements.at(-1)?.z;

/** The usual ink would not show on a dark design. */
function inkOnDesign({ state: { settings } }: Editor, kind: KindName): Fields {
  if (!settings.backdrop || !isDarkColor(settings.background)) return {};
  const inked = Object.entries(DEFAULTS[kind]).filter(([, value]) => value === DEFAULTS.text.color);
  const isSeeThrough = DEFAULTS[kind].fill === "none";
  return isSeeThrough ? Object.fromEntries(inked.map(([name]) => [name, "#f3f4f6"])) : {};
}

/** A new element on top of this page, in the style last chosen for its kind. It exists only once it is passed to `creation`. */
export function newElement(editor: Editor, kind: KindName, fields: Fields): Element {
  const z = generateKeyBetween(topOf(editor), null);
  return {
    ...DEFAULTS[kind],
    ...inkOnDesign(editor, kind),
    ...useStyles.getState()[kind],
    id: newId(),
    page: editor.state.page,
    z,
    ...fields,
  } as Element;
}

export function creation(element: Element): Edit {
  const [values, defaults] = [element, DEFAULTS[element.kind]] as unknown as [Fields, Fields];
  const fields: Fields = {};
  for (const name in values) {
    const value = values[name];
    const isDefault = value === defaults[name] || (Array.isArray(value) && `${value}` === `${defaults[name]}`);
    if (isDefault ? ALWAYS_STORED.has(name) : name !== "id") fields[name] = value;
  }
  return { type: "create", root: "elements", id: element.id, fields };
}

/** Make new elements, as one event, and select them. */
export function add(editor: Editor, elements: Element[], alongside: Edit[] = []): void {
  if (editor.state.elements.length + elements.length > MAX_ELEMENTS) {
    toast.error(`A canvas holds at most ${MAX_ELEMENTS.toLocaleString("en")} elements.`);
    return editor.commit([]);
  }
  const animations = animationsOfCopies(elements, editor.replica.records.animations);
  editor.commit([
    ...elements.map(creation),
    ...animations.map(({ id, ...fields }): Edit => ({ type: "create", root: "animations", id, fields })),
    ...alongside,
  ]);
  const tool = usePreferences.getState().keepTool ? editor.state.tool : "select";
  editor.set({ selection: elements.map(({ id }) => id), tool });
}

export function startText(editor: Editor, [x, y]: Point): void {
  const height = DEFAULTS.text.fontSize * LINE_HEIGHT;
  const text = newElement(editor, "text", {
    x: rounded(x),
    y: rounded(y - height / 2),
    width: 2,
    height,
    autoSize: true,
  });
  editor.set({ preview: new Map([[text.id, text]]), editing: text.id, selection: [text.id], tool: "select" });
}

export const canOpen = (element: Element) =>
  !element.locked && (KINDS[element.kind].hasLabel || element.kind === "image");

/** Edit an element's text, or crop an image. */
export function open(editor: Editor, element: Element): void {
  if (!canOpen(element)) return;
  editor.set({
    [element.kind === "image" ? "cropping" : "editing"]: element.id,
    selection: [element.id],
    tool: "select",
  });
}

export function stopEditing(editor: Editor): void {
  const element = editor.element(editor.state.editing ?? "");
  if (!editor.state.editing) return;
  editor.set({ editing: null });
  // Not through `commit`: this ends an edit, which a lock does not stop.
  if (element?.kind === "text" && !element.text.trim()) editor.replica.edit([set(element.id, { removed: true })]);
  editor.commit([]);
}

export const focusStage = () => document.querySelector<HTMLElement>(".stage")?.focus({ preventScroll: true });
