import { slid, trimmed } from "../../model/cropping";
import { centreOf, encloses } from "../../model/geometry";
import type { Element, Point } from "../../model/records";
import { GRID } from "../../model/snapping";
import { frameOf, moved, resized, stretched } from "../../model/transforms";
import type { Editor } from "../Editor";
import { change } from "../actions";
import { inView, panned } from "../camera";
import { middleOfView, reveal } from "../framing";
import { SMALLEST, keepsProportions } from "../gestures/transform";
import { withContents, withGroups } from "../picking";
import { usePreferences } from "../preferences";

/* The arrow keys, which do all that a pointer does by dragging. */

const DIRECTIONS: Record<string, Point> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const PAN_PIXELS = 40;

export const ARROW_KEYS = [
  { label: "Move, or pan with nothing selected", keys: "Arrows" },
  { label: "Move further", keys: "Shift+Arrows" },
  { label: "Resize, or crop", keys: "Alt+Arrows" },
  { label: "Select the neighbour", keys: "Mod+Arrows" },
  { label: "Add the neighbour to the selection", keys: "Mod+Shift+Arrows" },
];

export function actionForArrowKey(editor: Editor, { key, shiftKey, altKey, ctrlKey, metaKey }: KeyboardEvent) {
  const direction = DIRECTIONS[key];
  if (!direction) return undefined;
  if (ctrlKey || metaKey) return () => selectNeighbour(editor, direction, shiftKey);
  const times = (step: number): Point => [direction[0] * step, direction[1] * step];
  const elements = editor.state.tool === "select" ? editor.unlocked() : [];
  const [first] = elements;
  if (!first)
    return altKey
      ? undefined
      : () => editor.set({ camera: panned(editor.state.camera, ...times(shiftKey ? 5 * PAN_PIXELS : PAN_PIXELS)) });

  const [small, large] = usePreferences.getState().grid ? [GRID, 5 * GRID] : [1, 10];
  const by = times(shiftKey ? large : small);
  if (editor.state.cropping && first.kind === "image")
    return () => change(editor, [first], () => (altKey ? trimmed(first, [1, 1], by) : slid(first, by)));
  if (altKey) return () => grow(editor, elements, by);
  return () => {
    change(editor, withContents(editor, elements), (element) => moved(element, by));
    const view = inView(editor.state.camera);
    if (encloses(view, frameOf(elements)) && !encloses(view, frameOf(editor.unlocked())))
      reveal(editor, editor.state.selection);
  };
}

function grow(editor: Editor, elements: Element[], [dx, dy]: Point): void {
  const frame = frameOf(elements);
  let [width, height] = [
    dx ? Math.max(SMALLEST, frame.width + dx) : frame.width,
    dy ? Math.max(SMALLEST, frame.height + dy) : frame.height,
  ];
  const isText = elements.every(({ kind }) => kind === "text");
  const isUniform = elements.every(keepsProportions) && !(isText && dx) && frame.width > 0 && frame.height > 0;
  if (isUniform && dx) height *= width / frame.width;
  if (isUniform && dy) width *= height / frame.height;
  const to = resized(frame, width, height, [0, 0]);
  change(editor, elements, (element) => stretched(element, frame, to, isUniform));
}

function pick(editor: Editor, element: Element | undefined, adds = false): void {
  if (!element) return;
  const picked = withGroups(editor, [element]);
  editor.set({ selection: adds ? [...new Set([...editor.state.selection, ...picked])] : picked, tool: "select" });
  reveal(editor, [element.id]);
}

function selectNeighbour(editor: Editor, [ux, uy]: Point, adds: boolean): void {
  const [last, selected] = [editor.selected().at(-1), new Set(editor.state.selection)];
  const [x, y] = last ? centreOf(last) : middleOfView(editor);
  const cost = (element: Element) => {
    const dx = element.x + element.width / 2 - x;
    const dy = element.y + element.height / 2 - y;
    const ahead = dx * ux + dy * uy;
    return !last ? dx * dx + dy * dy : ahead > 0 ? ahead + 2 * Math.abs(dx * uy - dy * ux) : Infinity;
  };
  let [best, least]: [Element | undefined, number] = [undefined, Infinity];
  for (const element of editor.state.elements) {
    const own = cost(element);
    if (own < least && element.kind !== "arrow" && !selected.has(element.id)) [best, least] = [element, own];
  }
  pick(editor, best, adds);
}

/** One by one from back to front, which reaches arrows, locked elements and the parts of groups too. */
export function selectNext(editor: Editor, step: 1 | -1): void {
  const { elements, selection } = editor.state;
  const index = elements.findIndex(({ id }) => id === selection.at(-1));
  const next = elements.at(index < 0 ? Math.min(0, step) : (index + step) % elements.length);
  if (!next) return;
  editor.set({ selection: [next.id], tool: "select" });
  reveal(editor, [next.id]);
}
