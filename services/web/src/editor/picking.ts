import { atFullSize } from "../model/animation/posing";
import { bounds, encloses, grown } from "../model/geometry";
import { hasSurface, hits } from "../model/hits";
import type { Element, Point } from "../model/records";
import type { Editor } from "./Editor";

const SLACK_PIXELS = matchMedia("(pointer: coarse)").matches ? 12 : 6;

/** How far off a pointer may be, in page units. */
export const slackOf = (editor: Editor) => SLACK_PIXELS / editor.state.camera.zoom;

/** The elements that may lie at a point, from back to front. */
export const around = (editor: Editor, [x, y]: Point) =>
  editor.sheet.shown(grown({ x, y, width: 0, height: 0 }, slackOf(editor))).map(atFullSize);

/** The topmost element at a point. A pointer passes through locked ones. */
export function elementAt(editor: Editor, point: Point, lockedToo = false): Element | undefined {
  const [near, slack] = [around(editor, point).filter(({ locked }) => lockedToo || !locked), slackOf(editor)];
  // Lines need the slack. A surface gets it only if nothing else is there, or it would steal from its neighbours.
  return (
    near.findLast((element) => hits(element, point, hasSurface(element) ? 0 : slack)) ??
    near.findLast((element) => hits(element, point, slack))
  );
}

/** These elements, and what lies in any of them that is a container: a shape with its title at the top. */
export function withContents(editor: Editor, elements: Element[]): Element[] {
  const all = new Map(elements.map((element) => [element.id, element]));
  for (const container of elements) {
    if (container.kind !== "shape" || container.verticalAlign !== "top") continue;
    const box = bounds(container);
    for (const element of editor.sheet.within(box)) {
      if (!element.locked && element.z > container.z && encloses(box, bounds(element))) all.set(element.id, element);
    }
  }
  return [...all.values()];
}

const isGrouped = ({ groups }: Element) => groups.length;

export const membersOf = (editor: Editor, group: string) =>
  editor.sheet.those(isGrouped).filter(({ groups }) => groups.includes(group));

/** The groups that the selection lies inside without being all of them. A click there picks a part, not the whole. */
export function enteredGroups(editor: Editor): string[] {
  const selected = editor.selected();
  return (selected[0]?.groups ?? []).filter(
    (group) =>
      selected.every(({ groups }) => groups.includes(group)) &&
      membersOf(editor, group).filter(({ locked }) => !locked).length > selected.length,
  );
}

/** The outermost group of an element that has not been entered. */
export const groupOf = (element: Element, entered: string[]) =>
  element.groups.findLast((group) => !entered.includes(group));

/** The ids that picking these elements selects. */
export function withGroups(editor: Editor, elements: Element[], entered: string[] = []): string[] {
  const groups = new Set(elements.flatMap((element) => groupOf(element, entered) ?? []));
  const members = groups.size
    ? editor.sheet.those(isGrouped).filter((element) => element.groups.some((group) => groups.has(group)))
    : [];
  return [...new Set([...elements, ...members].map(({ id }) => id))];
}

/** Split elements into what moves as one: each group, and each element that is in none. */
export function unitsOf(editor: Editor, elements: Element[]): Element[][] {
  const entered = enteredGroups(editor);
  return [...Map.groupBy(elements, (element) => groupOf(element, entered) ?? element).values()];
}

/** Whether the unlocked selected elements that pass a test make this many units. It looks no further than it must. */
export function hasUnits(editor: Editor, least: number, test: (element: Element) => unknown): boolean {
  const [entered, units] = [enteredGroups(editor), new Set<unknown>()];
  if (!editor.canEdit || editor.isFrozen) return false;
  return editor
    .selected()
    .some(
      (element) => !element.locked && test(element) && units.add(groupOf(element, entered) ?? element).size >= least,
    );
}
