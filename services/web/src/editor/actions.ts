import { generateKeyBetween } from "fractional-indexing";
import { customAlphabet } from "nanoid";
import { toast } from "sonner";
import { messageOf, request } from "../api/http";
import { DEFAULTS, type KindName, MAX_FILE_BYTES } from "../generated/model";
import { bounds, rounded, union } from "../model/geometry";
import type { Element, Fields, Point } from "../model/records";
import type { Edit } from "../sync/edits";
import type { Editor } from "./Editor";
import { fitted, toPage } from "./camera";

/** Long enough that two people who are offline never choose the same. */
const newId = customAlphabet("abcdefghijklmnopqrstuvwxyz0123456789", 9);
const ALWAYS_STORED = ["kind", "page", "x", "y", "width", "height", "rotation", "z", "name", "text", "fill", "stroke"];
const LARGEST_IMAGE_SIDE = 480;

export const set = (id: string, fields: Fields): Edit => ({ type: "set", root: "elements", id, fields });

/** A new element on top of this page. It exists only once it is passed to `creation`. */
export function newElement(editor: Editor, kind: KindName, fields: Fields): Element {
  const z = generateKeyBetween(editor.state.elements.at(-1)?.z, null);
  return { ...DEFAULTS[kind], id: newId(), page: editor.state.page, z, ...fields } as Element;
}

export function creation({ id, ...element }: Element): Edit {
  const defaults: Fields = { ...DEFAULTS[element.kind] };
  const stored = Object.entries(element).filter(
    ([name, value]) => ALWAYS_STORED.includes(name) || value !== defaults[name],
  );
  return { type: "create", root: "elements", id, fields: Object.fromEntries(stored) };
}

/** The fields that move an element. An arrow's bound ends stay where they are. */
export function moved(element: Element, [dx, dy]: Point): Fields {
  if (element.kind !== "arrow") return { x: rounded(element.x + dx), y: rounded(element.y + dy) };
  return element.waypoints.length
    ? { waypoints: element.waypoints.map(([x, y]) => [rounded(x + dx), rounded(y + dy)]) }
    : {};
}

export function nudge(editor: Editor, by: Point): void {
  editor.commit(editor.selected().map((element) => set(element.id, moved(element, by))));
}

export function removeSelected(editor: Editor): void {
  editor.commit(editor.selected().map(({ id }) => set(id, { removed: true })));
  editor.set({ selection: [] });
}

export function startText(editor: Editor, [x, y]: Point): void {
  const height = DEFAULTS.text.fontSize * 1.25;
  const text = newElement(editor, "text", {
    x: rounded(x),
    y: rounded(y - height / 2),
    width: 2,
    height,
    autoSize: true,
  });
  editor.set({ preview: new Map([[text.id, text]]), editing: text.id, selection: [text.id], tool: "select" });
}

export function stopEditing(editor: Editor): void {
  const element = editor.element(editor.state.editing ?? "");
  editor.set({ editing: null });
  editor.commit(element?.kind === "text" && !element.text.trim() ? [set(element.id, { removed: true })] : []);
}

export async function addImage(
  editor: Editor,
  file: File,
  at: Point = [innerWidth / 2, innerHeight / 2],
): Promise<void> {
  if (file.size > MAX_FILE_BYTES) return void toast.error("An image can be at most 32 MiB.");
  const [x, y] = toPage(editor.state.camera, at);
  try {
    type Upload = { src: string; width: number; height: number };
    const upload = await request<Upload>(`/api/canvases/${editor.canvasId}/files`, { method: "POST", body: file });
    const scale = Math.min(1, LARGEST_IMAGE_SIDE / Math.max(upload.width, upload.height));
    const [width, height] = [rounded(upload.width * scale), rounded(upload.height * scale)];
    const image = newElement(editor, "image", {
      src: upload.src,
      x: rounded(x - width / 2),
      y: rounded(y - height / 2),
      width,
      height,
    });
    editor.commit([creation(image)]);
    editor.set({ selection: [image.id], tool: "select" });
  } catch (error) {
    toast.error(messageOf(error));
  }
}

export function zoomToFit(editor: Editor): void {
  const { elements, boards, settings, covered } = editor.state;
  const primary =
    settings.width && settings.height ? [{ x: 0, y: 0, width: settings.width, height: settings.height }] : [];
  const boxes = [...elements.map(bounds), ...boards, ...primary];
  const screen = {
    x: 40 + covered.left,
    y: 84,
    width: innerWidth - 80 - covered.left - covered.right,
    height: innerHeight - 168,
  };
  editor.set({
    camera: boxes.length ? fitted(union(boxes), screen) : { x: -screen.x * 2, y: -screen.y * 1.5, zoom: 1 },
  });
}
