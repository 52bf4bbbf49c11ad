import type { Actor } from "../api/history";
import { DEFAULTS } from "../generated/model";
import type { Box } from "../model/geometry";
import type { Lifted } from "../model/lifting";
import type { Element, Filled } from "../model/records";
import type { Guide } from "../model/snapping";
import type { Status } from "../sync/Connection";
import type { Participant } from "../sync/Presence";
import type { Camera } from "./camera";

/** All that the editor shows. The canvas's own part is copied here from the replica. */
export interface EditorState {
  loaded: boolean;
  status: Status;
  /** Why the canvas can no longer be opened. */
  ended: string | null;
  settings: Filled<"settings">;
  pages: Filled<"pages">[];
  page: string;
  boards: Filled<"boards">[];
  /** The board that was last pressed on, or `primary`. */
  board: string;
  /** The page's visible elements, from back to front, without gestures in progress. */
  elements: Element[];
  /** Elements as anyone's gesture has them, with the arrows that follow. `Editor.element` looks here first. */
  live: Map<string, Element>;
  camera: Camera;
  /** In seconds, on a page that is animated. */
  playhead: number;
  playing: boolean;
  tool: string;
  selection: string[];
  /** The element whose text is being typed. */
  editing: string | null;
  /** The image that is being cropped. */
  cropping: string | null;
  /** Elements as this person's gesture has them. Nothing is written until it ends. */
  preview: Map<string, Element>;
  /** What a large gesture moves in place of previewing it. It changes only together with `preview`. */
  lifted: Lifted | null;
  marquee: Box | null;
  guides: Guide[];
  /** Elements to point out: the one that an arrow would bind to, or those that a proposal would remove. */
  marked: { ids: string[]; tone: "target" | "loss" } | null;
  others: Participant[];
  /** `until` is on the clock of `performance.now`. */
  lock: { holder: Actor; label: string | null; until: number } | null;
  /** Rises whenever the list of turns or proposals may have changed. */
  historyVersion: number;
  /** How many pixels of the stage lie under panels at each side. Zooming to fit keeps clear of them. */
  covered: { left: number; right: number; bottom?: number };
  dialog: "palette" | "connect" | "shortcuts" | null;
}

export const initialState = (): EditorState => ({
  loaded: false,
  status: "connecting",
  ended: null,
  settings: { ...DEFAULTS.settings, id: "canvas", name: "" },
  pages: [],
  page: "",
  boards: [],
  board: "primary",
  elements: [],
  live: new Map(),
  camera: { x: 0, y: 0, zoom: 1 },
  playhead: 0,
  playing: false,
  tool: "select",
  selection: [],
  editing: null,
  cropping: null,
  preview: new Map(),
  lifted: null,
  marquee: null,
  guides: [],
  marked: null,
  others: [],
  lock: null,
  historyVersion: 0,
  covered: { left: 0, right: 0 },
  dialog: null,
});
