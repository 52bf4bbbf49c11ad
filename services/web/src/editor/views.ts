import type { Editor } from "./Editor";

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
