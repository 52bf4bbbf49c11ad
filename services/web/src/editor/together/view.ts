import { type Box, bounds, encloses, touches } from "../../model/geometry";
import type { Point } from "../../model/records";
import type { Editor } from "../Editor";
import { freeScreen, reveal } from "../actions";
import { fitted } from "../camera";

const MOST_ZOOM = 16;

/** The part of the page that no panel covers. */
export function viewOf(editor: Editor): Box {
  const [{ x, y, zoom }, screen] = [editor.state.camera, freeScreen(editor)];
  return { x: x + screen.x / zoom, y: y + screen.y / zoom, width: screen.width / zoom, height: screen.height / zoom };
}

/** The camera that shows all of a box. */
export const framing = (editor: Editor, box: Box, mostZoom = MOST_ZOOM) => fitted(box, freeScreen(editor), mostZoom);

export function goToPage(editor: Editor, page: string | undefined): void {
  if (page !== editor.state.page && editor.state.pages.some(({ id }) => id === page))
    editor.set({ page, selection: [] });
}

export function showPoint(editor: Editor, page: string, [x, y]: Point): void {
  goToPage(editor, page);
  const box = { x, y, width: 0, height: 0 };
  if (!encloses(viewOf(editor), box)) editor.set({ camera: framing(editor, box, editor.state.camera.zoom) });
}

/** Whether there is something to see of these elements, and none of it is on the screen. */
export function isOutOfView(editor: Editor, ids: string[]): boolean {
  const view = viewOf(editor);
  const shown = ids
    .flatMap((id) => editor.replica.records.elements.get(id) ?? [])
    .filter(({ removed, hidden }) => !removed && !hidden);
  return (
    shown.length > 0 && !shown.some((element) => element.page === editor.state.page && touches(view, bounds(element)))
  );
}

/** On whichever page they are. */
export function showElements(editor: Editor, ids: string[]): void {
  const pages = ids.flatMap((id) => editor.replica.records.elements.get(id)?.page ?? []);
  if (!pages.includes(editor.state.page)) goToPage(editor, pages[0]);
  reveal(editor, ids);
}
