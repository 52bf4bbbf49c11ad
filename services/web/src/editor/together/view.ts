import { type Box, bounds, encloses, union } from "../../model/geometry";
import type { Editor } from "../Editor";
import type { Camera } from "../camera";

/** Room for the bars at the top and the bottom. */
const BARS = 70;

/** The part of the screen that no panel covers. */
function openScreen({ state: { covered } }: Editor): Box {
  const width = Math.max(100, innerWidth - covered.left - covered.right);
  return { x: covered.left, y: BARS, width, height: Math.max(100, innerHeight - 2 * BARS) };
}

/** The part of the page that shows there. */
export function viewOf(editor: Editor): Box {
  const [{ x, y, zoom }, screen] = [editor.state.camera, openScreen(editor)];
  return { x: x + screen.x / zoom, y: y + screen.y / zoom, width: screen.width / zoom, height: screen.height / zoom };
}

/** The camera that shows all of a box, at no more than a given zoom. */
export function framing(editor: Editor, box: Box, most = 16): Camera {
  const screen = openScreen(editor);
  const zoom = Math.max(0.02, Math.min(most, screen.width / box.width, screen.height / box.height));
  return {
    x: box.x + box.width / 2 - (screen.x + screen.width / 2) / zoom,
    y: box.y + box.height / 2 - (screen.y + screen.height / 2) / zoom,
    zoom,
  };
}

export function goToPage(editor: Editor, page: string): void {
  if (page !== editor.state.page && editor.state.pages.some(({ id }) => id === page))
    editor.set({ page, selection: [] });
}

/** Move the camera only if the box is not in view already. */
export function bringIntoView(editor: Editor, page: string, box: Box): void {
  goToPage(editor, page);
  if (!encloses(viewOf(editor), box)) editor.set({ camera: framing(editor, box, editor.state.camera.zoom) });
}

export function showElements(editor: Editor, ids: string[]): void {
  const found = ids.flatMap((id) => editor.replica.records.elements.get(id) ?? []);
  const page = (found.find((element) => element.page === editor.state.page) ?? found[0])?.page;
  if (page) bringIntoView(editor, page, union(found.filter((element) => element.page === page).map(bounds)));
}
