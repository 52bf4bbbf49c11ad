import { type Box, bounds, centreOf, distance, plus } from "../../model/geometry";
import { allBoards, paperGuides } from "../../model/paper";
import type { Element, Point } from "../../model/records";
import { snap } from "../../model/snapping";
import type { Editor } from "../Editor";
import { inView } from "../camera";
import { usePreferences } from "../preferences";

export interface Pointer {
  page: Point;
  screen: Point;
  shift: boolean;
  alt: boolean;
  /** Ctrl, or Command on a Mac. */
  mod: boolean;
}

/** What lies under the pointer: an element, or a handle of the selection. */
export interface Target {
  id: string | undefined;
  handle: string | undefined;
}

/** What happens between pressing and releasing a pointer. `move` is called only once it has really moved. */
export interface Gesture {
  move(pointer: Pointer): void;
  end(pointer: Pointer, hasMoved: boolean): void;
  /** It moves the page when the pointer reaches the window's edge. */
  scrolls?: boolean;
}

const SNAP_PIXELS = 6;
const [MOST_MAGNETS, MOST_GUIDES] = [60, 200];

function nearest(boxes: Box[], [x, y]: Point): Box[] {
  let found: { box: Box; far: number }[] = [];
  let limit = Infinity;
  const trimmed = () => found.sort((a, b) => a.far - b.far).slice(0, MOST_MAGNETS);
  for (const box of boxes) {
    const far = (box.x + box.width / 2 - x) ** 2 + (box.y + box.height / 2 - y) ** 2;
    // In batches, so that most boxes are turned away by one comparison and never sorted.
    if (far >= limit || found.push({ box, far }) < 4 * MOST_MAGNETS) continue;
    found = trimmed();
    limit = found.at(-1)!.far;
  }
  return trimmed().map(({ box }) => box);
}

/** Gives how far a box or a point should shift to snap, and shows the guides. Holding Ctrl turns it off. */
export function snapper(editor: Editor, moving: Element[] = []) {
  const own = new Set(moving.map(({ id }) => id));
  let seen: { camera: unknown; boxes: Box[] } | undefined;

  function box(placed: Box, pointer: Pointer, axes?: (0 | 1)[]): Point {
    const [{ camera, settings }, preferences] = [editor.state, usePreferences.getState()];
    if (seen?.camera !== camera) {
      const others = editor.sheet
        .grounded(inView(camera))
        .filter(({ id, kind }) => !own.has(id) && editor.sheet.atRest(id) && kind !== "arrow" && kind !== "freehand");
      seen = { camera, boxes: preferences.snap ? [...others.map(bounds), ...allBoards(editor.state)] : [] };
    }
    const boxes = nearest(seen.boxes, centreOf(placed));
    if (preferences.snap) {
      const { x, y, width, height } = inView(camera);
      boxes.push(...settings.verticalGuides.map((at) => ({ x: at, y: y - height, width: 0, height: 4 * height })));
      boxes.push(...settings.horizontalGuides.map((at) => ({ x: x - width, y: at, width: 4 * width, height: 0 })));
      boxes.push(...paperGuides(settings).slice(0, MOST_GUIDES));
    }
    const { by, guides } = snap(
      placed,
      { boxes, reach: SNAP_PIXELS / camera.zoom, grid: preferences.grid },
      pointer.mod ? [] : axes,
    );
    if (guides.length || editor.state.guides.length) editor.set({ guides });
    return by;
  }

  const point = (at: Point, pointer: Pointer, axes?: (0 | 1)[]) =>
    plus(at, box({ x: at[0], y: at[1], width: 0, height: 0 }, pointer, axes));
  return { box, point };
}

/** With Shift, a line from `origin` keeps to steps of 15 degrees. */
export function aimed(origin: Point, { page, shift }: Pointer): Point {
  if (!shift) return page;
  const step = Math.PI / 12;
  const angle = Math.round(Math.atan2(page[1] - origin[1], page[0] - origin[0]) / step) * step;
  return plus(origin, [Math.cos(angle) * distance(origin, page), Math.sin(angle) * distance(origin, page)]);
}
