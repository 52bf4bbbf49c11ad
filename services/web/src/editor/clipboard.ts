import { toast } from "sonner";
import { messageOf } from "../api/http";
import { DEFAULTS, MAX_FILE_BYTES, MAX_TEXT, OUTLINES } from "../generated/model";
import { animationsOf, carrying, copiesOf } from "../model/copies";
import { type Placed, between, bounds, centreOf, roundedBox, union } from "../model/geometry";
import { refitted } from "../model/lettering";
import type { Element, Fields, Point } from "../model/records";
import { storable } from "../ui/words";
import type { Editor } from "./Editor";
import { add, creation, newElement, topOf } from "./actions";
import { boardsAt, fromExcalidraw, isExcalidraw } from "./excalidraw";

/** Copied elements travel as plain text, which every browser lets a page read and write. */
const PREFIX = '{"type":"impasto/elements"';
const LARGEST_IMAGE_SIDE = 480;
const WIDEST_TEXT = 600;
const GAP = 20;

/** For browsers that do not let a menu read the clipboard. */
let lastCopied = "";

/** Gives whether the elements were few enough to be pasted again. */
export function copyToClipboard(editor: Editor, elements: Element[], data?: DataTransfer): boolean {
  const stored = elements.map((element) => ({ ...(creation(element) as { fields: Fields }).fields, id: element.id }));
  const animations = animationsOf(elements, editor.replica.records.animations);
  const text = `${PREFIX},${JSON.stringify({ canvasId: editor.canvasId, elements: stored, animations }).slice(1)}`;
  if (text.length > MAX_FILE_BYTES) return (toast.error("At most 32 MiB can be copied at once. Select less."), false);
  lastCopied = text;
  if (data) data.setData("text/plain", text);
  else navigator.clipboard?.writeText(text).catch(() => {});
  return true;
}

export async function pasteFromClipboard(editor: Editor, at: Point): Promise<void> {
  if (editor.holdsOff()) return;
  const [item] = (await navigator.clipboard?.read().catch(() => [])) ?? [];
  const type = item?.types.find((each) => each.startsWith("image/"));
  if (item && type) return addImages(editor, [await item.getType(type)], at);
  const text = item?.types.includes("text/plain") ? await (await item.getType("text/plain")).text() : lastCopied;
  if (text) await pasteText(editor, text, at);
  else toast("There is nothing to paste, or this browser lets only the keyboard paste.");
}

/** What was pasted or dropped: files, elements or text. */
export function receive(editor: Editor, data: DataTransfer, at: Point): void {
  if (editor.holdsOff()) return;
  if (!editor.canEdit) toast("You can view this canvas, but not change it.");
  else if (data.files.length) void addImages(editor, [...data.files], at);
  else void pasteText(editor, data.getData("text/plain"), at);
}

/** In a row, as one event. If one cannot be read, none is added. */
export async function addImages(editor: Editor, files: Blob[], [x, y]: Point): Promise<void> {
  const { page } = editor.state;
  const images: Element[] = [];
  for (const file of files) {
    try {
      const { src, ...size } = await editor.uploads.add(file);
      const scale = Math.min(1, LARGEST_IMAGE_SIDE / Math.max(size.width, size.height));
      const [width, height, last] = [size.width * scale, size.height * scale, images.at(-1)];
      const box = { x: last ? last.x + last.width + GAP : x - width / 2, y: y - height / 2, width, height };
      images.push(newElement(editor, "image", { src, page, ...roundedBox(box) }));
    } catch (error) {
      const name = file instanceof File ? file.name : "The image";
      return void toast.error(files.length > 1 ? `Nothing was added, because of ${name}.` : `${name} was not added.`, {
        description: messageOf(error),
      });
    }
  }
  add(editor, images);
}

async function pasteText(editor: Editor, text: string, at: Point): Promise<void> {
  if (text.startsWith(PREFIX)) return pasteElements(editor, text, at);
  if (isExcalidraw(text)) return pasteExcalidraw(editor, text, at);
  const clean = storable(text)
    .replace(/\r\n?/g, "\n")
    .replace(/^\uFEFF/, "")
    .trimEnd();
  if (clean.length > MAX_TEXT)
    return void toast.error(`A text holds at most ${MAX_TEXT.toLocaleString("en")} characters.`);
  if (!clean) return;
  const loose = refitted(newElement(editor, "text", { text: clean, autoSize: true }));
  const element =
    loose.width > WIDEST_TEXT ? refitted({ ...loose, autoSize: false, width: WIDEST_TEXT } as Element) : loose;
  add(editor, [{ ...element, x: Math.round(at[0] - element.width / 2), y: Math.round(at[1] - element.height / 2) }]);
}

async function pasteElements(editor: Editor, text: string, at: Point): Promise<void> {
  const copied = read(text);
  if (!copied) return void toast.error("The copied elements are damaged, or come from a newer Impasto.");
  const { canvasId, elements } = copied;
  const sources = new Set(elements.flatMap((element) => (element.kind === "image" && element.src) || []));
  try {
    for (const src of canvasId === editor.canvasId ? [] : sources) await editor.uploads.copy(canvasId, src);
  } catch (error) {
    return void toast.error("Nothing was pasted.", { description: messageOf(error) });
  }
  add(editor, copiesOf(elements, shiftTo(editor, elements, at), editor.state.page, topOf(editor)));
}

async function pasteExcalidraw(editor: Editor, text: string, at: Point): Promise<void> {
  const { page } = editor.state;
  const { elements, boards } = await fromExcalidraw(editor, text);
  if (!elements.length && !boards.length) return;
  const by = shiftTo(editor, [...elements, ...boards], at);
  add(editor, copiesOf(elements, by, page, topOf(editor)), boardsAt(editor, boards, by, page));
}

function shiftTo(editor: Editor, elements: Placed[], at: Point): Point {
  let by = between(centreOf(union(elements.map(bounds))), at).map(Math.round) as Point;
  // Pasting twice in one place would hide the first copy under the second.
  const { x, y } = elements[0]!;
  const isTaken = ([dx, dy]: Point) =>
    editor.sheet
      .within({ x: x + dx, y: y + dy, width: 1, height: 1 })
      .some((other) => Math.hypot(other.x - x - dx, other.y - y - dy) < 1);
  while (isTaken(by)) by = [by[0] + GAP, by[1] + GAP];
  return by;
}

/** Checked enough to be drawn. The server checks the rest. */
function read(text: string): { canvasId: string; elements: Element[] } | undefined {
  try {
    const { canvasId, elements, animations } = JSON.parse(text);
    const filled: Element[] = elements.map((fields: Element) => ({ ...DEFAULTS[fields.kind], ...fields }));
    const isSound = (element: Element) =>
      Object.entries(DEFAULTS[element.kind]).every(
        ([name, usual]) =>
          usual === null || Object((element as unknown as Fields)[name]).constructor === usual.constructor,
      ) &&
      (element.kind !== "shape" || element.shape in OUTLINES) &&
      (element.kind !== "image" || /^[0-9a-f]*$/.test(element.src));
    return /^[\w-]+$/.test(canvasId) && filled.length && filled.every(isSound)
      ? { canvasId, elements: carrying(filled, animations) }
      : undefined;
  } catch {
    return undefined;
  }
}
