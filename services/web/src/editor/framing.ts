import { type Box, bounds, centreOf, encloses, touches, union } from "../model/geometry";
import { allBoards } from "../model/paper";
import type { Point } from "../model/records";
import type { Editor } from "./Editor";
import { MAX_ZOOM, fitted, toPage, zoomed } from "./camera";

/* Pointing the camera at things, in the part of the window that the panels leave free. */

/** The part of the window that no panel covers. */
export function freeScreen({ state: { covered } }: Editor): Box {
  const isRoomy = innerWidth - covered.left - covered.right >= 320;
  const [left, right] = isRoomy ? [covered.left + 40, covered.right + 40] : [16, 16];
  return {
    x: left,
    y: 84,
    width: innerWidth - left - right,
    height: Math.max(80, innerHeight - 84 - Math.max(84, (covered.bottom ?? 0) + 16)),
  };
}

export const middleOfView = (editor: Editor) => toPage(editor.state.camera, centreOf(freeScreen(editor)));

export function zoomTo(editor: Editor, box: Box): void {
  editor.set({ camera: framing(editor, box, 1) });
}

export function zoomToFit(editor: Editor): void {
  const boxes = editor.state.elements.map(bounds).concat(allBoards(editor.state));
  if (boxes.length) zoomTo(editor, union(boxes));
  else editor.set({ camera: { x: -80, y: -126, zoom: 1 } });
}

/** Around the middle of the screen. */
export function setZoom(editor: Editor, zoom: number): void {
  const { camera } = editor.state;
  editor.set({ camera: zoomed(camera, zoom / camera.zoom, centreOf(freeScreen(editor))) });
}

/** The part of the page that no panel covers. */
export function viewOf(editor: Editor): Box {
  const [{ x, y, zoom }, screen] = [editor.state.camera, freeScreen(editor)];
  return { x: x + screen.x / zoom, y: y + screen.y / zoom, width: screen.width / zoom, height: screen.height / zoom };
}

/** The camera that shows all of a box. */
export const framing = (editor: Editor, box: Box, mostZoom = MAX_ZOOM) => fitted(box, freeScreen(editor), mostZoom);

export function goToPage(editor: Editor, page: string | undefined): void {
  if (page !== editor.state.page && editor.state.pages.some(({ id }) => id === page))
    editor.set({ page, selection: [] });
}

export function showPoint(editor: Editor, page: string, [x, y]: Point): void {
  goToPage(editor, page);
  showBox(editor, { x, y, width: 0, height: 0 });
}

function showBox(editor: Editor, box: Box): void {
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

/** Bring elements into view, if they are not, and zoom out only if they would not fit. */
export function reveal(editor: Editor, ids: string[]): void {
  const boxes = ids.flatMap((id) => editor.element(id) ?? []).map(bounds);
  if (boxes.length) showBox(editor, union(boxes));
}

/** On whichever page they are. */
export function showElements(editor: Editor, ids: string[]): void {
  const pages = ids.flatMap((id) => editor.replica.records.elements.get(id)?.page ?? []);
  if (!pages.includes(editor.state.page)) goToPage(editor, pages[0]);
  reveal(editor, ids);
}
