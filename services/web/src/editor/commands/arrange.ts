import { generateNKeysBetween } from "fractional-indexing";
import {
  AlignCenterHorizontal,
  AlignCenterVertical,
  AlignEndHorizontal,
  AlignEndVertical,
  AlignHorizontalSpaceBetween,
  AlignStartHorizontal,
  AlignStartVertical,
  AlignVerticalSpaceBetween,
  ArrowDown,
  ArrowDownToLine,
  ArrowUp,
  ArrowUpToLine,
  Group,
  RotateCcw,
  RotateCw,
  Ungroup,
} from "lucide-react";
import { type Box, bounds, centreOf, touches, union } from "../../model/geometry";
import { type Element, inOrder, newId } from "../../model/records";
import { frameOf, isBound, moved, turned } from "../../model/transforms";
import type { Editor } from "../Editor";
import { change, set } from "../actions";
import { enteredGroups, groupOf, hasUnits, unitsOf } from "../picking";
import type { Command } from "./registry";

type Axis = 0 | 1;
type Unit = { elements: Element[]; start: number; length: number };

const MAX_GROUP_DEPTH = 32;

export const hasUnlocked = (editor: Editor) => hasUnits(editor, 1, () => true);
const isFree = (element: Element) => !isBound(element);
const spanOf = (box: Box, axis: Axis) =>
  axis ? { start: box.y, length: box.height } : { start: box.x, length: box.width };

/** Bound arrows follow their ends, so they are not arranged themselves. */
function units(editor: Editor, axis: Axis): Unit[] {
  return unitsOf(editor, editor.unlocked())
    .filter((elements) => !elements.every(isBound))
    .map((elements) => ({ elements, ...spanOf(union(elements.filter(isFree).map(bounds)), axis) }));
}

function arrange(
  editor: Editor,
  axis: Axis,
  startOf: (unit: Unit, all: Unit[], first: number, room: number) => number,
): void {
  const all = units(editor, axis).sort((a, b) => a.start + a.length / 2 - (b.start + b.length / 2));
  const first = all.reduce((least, { start }) => Math.min(least, start), Infinity);
  const room = all.reduce((most, { start, length }) => Math.max(most, start + length), -Infinity) - first;
  const edits = all.flatMap((unit) => {
    const shift = startOf(unit, all, first, room) - unit.start;
    return unit.elements.map((element) => set(element.id, moved(element, axis ? [0, shift] : [shift, 0])));
  });
  editor.commit(edits);
}

function distribute(editor: Editor, axis: Axis): void {
  let [taken, gap]: [number, number?] = [0];
  arrange(editor, axis, (unit, all, first, room) => {
    gap ??= (room - all.reduce((sum, { length }) => sum + length, 0)) / (all.length - 1);
    taken += unit.length + gap;
    return first + taken - unit.length - gap;
  });
}

/** One step goes past the next element that the selection overlaps, so that it always shows. */
function reorder(editor: Editor, upwards: boolean, allTheWay: boolean): void {
  const own = inOrder(editor.unlocked());
  const [ids, box] = [new Set(own.map(({ id }) => id)), union(own.map(bounds))];
  const ahead = editor.state.elements.filter(
    ({ id, z }) => !ids.has(id) && (upwards ? z >= own[0]!.z : z <= own.at(-1)!.z),
  );
  if (!upwards) ahead.reverse();
  const passed = allTheWay ? ahead.at(-1) : (ahead.find((other) => touches(box, bounds(other))) ?? ahead[0]);
  if (!passed) return;
  const limit = ahead.find(({ z }) => (upwards ? z > passed.z : z < passed.z))?.z ?? null;
  const keys = upwards
    ? generateNKeysBetween(passed.z, limit, own.length)
    : generateNKeysBetween(limit, passed.z, own.length);
  editor.commit(own.map(({ id }, index) => set(id, { z: keys[index] })));
}

function group(editor: Editor): void {
  const [id, entered] = [newId(), enteredGroups(editor)];
  change(editor, editor.unlocked(), ({ groups }) => ({
    groups: [...groups.filter((each) => !entered.includes(each)), id, ...entered],
  }));
}

function groupsSelected(editor: Editor): Set<string> {
  const entered = enteredGroups(editor);
  return new Set(
    editor
      .unlocked()
      .map((element) => groupOf(element, entered))
      .filter((group) => group !== undefined),
  );
}

function ungroup(editor: Editor): void {
  const gone = groupsSelected(editor);
  const members = [...editor.replica.records.elements.values()].filter(
    ({ groups, removed }) => !removed && groups.some((each) => gone.has(each)),
  );
  change(editor, members, ({ groups }) => ({ groups: groups.filter((each) => !gone.has(each)) }));
}

function turn(editor: Editor, degrees: number): void {
  const centre = centreOf(frameOf(editor.unlocked()));
  change(editor, editor.unlocked(), (element) => turned(element, centre, degrees));
}

const ALIGNMENTS = [
  ["left", "left", AlignStartVertical, "Alt+A"],
  ["center", "centres", AlignCenterVertical, "Alt+H"],
  ["right", "right", AlignEndVertical, "Alt+D"],
  ["top", "top", AlignStartHorizontal, "Alt+W"],
  ["middle", "middles", AlignCenterHorizontal, "Alt+V"],
  ["bottom", "bottom", AlignEndHorizontal, "Alt+S"],
] as const;

const ORDERS = [
  ["front", "Bring to front", ArrowUpToLine, ["]", "Mod+Shift+]"]],
  ["forward", "Bring forward", ArrowUp, ["Mod+]"]],
  ["backward", "Send backward", ArrowDown, ["Mod+["]],
  ["back", "Send to back", ArrowDownToLine, ["[", "Mod+Shift+["]],
] as const;

const arranging = { group: "Arrange", writes: true, place: "submenu", enabled: hasUnlocked } as const;
const aligning = { ...arranging, group: "Align" } as const;

export const ARRANGE: Command[] = [
  {
    ...arranging,
    id: "group",
    label: "Group",
    icon: Group,
    keys: ["Mod+G"],
    place: "menu",
    enabled: (editor) =>
      hasUnits(editor, 2, () => true) && editor.unlocked().every(({ groups }) => groups.length < MAX_GROUP_DEPTH),
    run: group,
  },
  {
    ...arranging,
    id: "ungroup",
    label: "Ungroup",
    icon: Ungroup,
    keys: ["Mod+Shift+G"],
    place: "menu",
    enabled: (editor) => groupsSelected(editor).size > 0,
    run: ungroup,
  },
  ...ORDERS.map(([to, label, icon, keys], index): Command => ({
    ...arranging,
    id: `order.${to}`,
    label,
    icon,
    keys: [...keys],
    run: (editor) => reorder(editor, index < 2, index % 3 === 0),
  })),
  {
    ...arranging,
    id: "rotate.right",
    label: "Rotate right",
    icon: RotateCw,
    keys: ["Shift+."],
    run: (editor) => turn(editor, 15),
  },
  {
    ...arranging,
    id: "rotate.left",
    label: "Rotate left",
    icon: RotateCcw,
    keys: ["Shift+,"],
    run: (editor) => turn(editor, -15),
  },
  ...ALIGNMENTS.map(([to, words, icon, keys], index): Command => ({
    ...aligning,
    id: `align.${to}`,
    label: `Align ${words}`,
    icon,
    keys: [keys],
    enabled: (editor) => hasUnits(editor, 2, isFree),
    run: (editor) =>
      arrange(editor, index < 3 ? 0 : 1, ({ length }, _, first, room) => first + ((room - length) * (index % 3)) / 2),
  })),
  ...(["horizontal", "vertical"] as const).map((way, axis): Command => ({
    ...aligning,
    id: `distribute.${way}`,
    label: `Distribute ${way}ly`,
    icon: axis ? AlignVerticalSpaceBetween : AlignHorizontalSpaceBetween,
    keys: [axis ? "Alt+Shift+V" : "Alt+Shift+H"],
    enabled: (editor) => hasUnits(editor, 3, isFree),
    run: (editor) => distribute(editor, axis as Axis),
  })),
];
