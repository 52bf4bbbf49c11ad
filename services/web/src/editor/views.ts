import { centreOf } from "../model/geometry";
import type { Editor } from "./Editor";
import { freeScreen } from "./actions";
import { zoomed } from "./camera";

/** Where an actor is looking, as the server knows it. */
export interface View {
  page: string;
  board: string;
  selection: string[];
  zoom: number;
  playhead: number;
  playing?: boolean;
}

const MAX_SELECTED = 5000;

export const ownView = ({ state: { page, board, selection, camera, playhead, playing } }: Editor): View => ({
  page,
  board,
  selection: selection.slice(0, MAX_SELECTED),
  zoom: camera.zoom,
  playhead,
  playing,
});

/** Around the middle of the screen. */
export function setZoom(editor: Editor, zoom: number): void {
  const { camera } = editor.state;
  editor.set({ camera: zoomed(camera, zoom / camera.zoom, centreOf(freeScreen(editor))) });
}
