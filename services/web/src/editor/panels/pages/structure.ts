import { generateKeyBetween, generateNKeysBetween } from "fractional-indexing";
import { toast } from "sonner";
import { DEFAULTS, MAX_PAGES_OR_BOARDS } from "../../../generated/model";
import { type Box, bounds, grown, union } from "../../../model/geometry";
import { allBoards, mainBoard } from "../../../model/paper";
import { type Fields, type Root, newId } from "../../../model/records";
import type { Editor } from "../../Editor";
import { setting } from "../../actions";
import { goToPage, zoomTo } from "../../framing";

export type Part = "pages" | "boards";

export interface Entry {
  id: string;
  name: string;
  z: string;
}

const BOARD_GAP = 100;

/** Boards with the same place in the order stay in the order of their making. */
export const ordered = <Item extends Entry>(items: Item[]) => items.toSorted((a, b) => +(a.z > b.z) - +(a.z < b.z));

export const showBoard = (editor: Editor, board: Box) => zoomTo(editor, grown(board, 40));

function add(editor: Editor, root: Part, siblings: Entry[], noun: string, fields: Fields): string | undefined {
  if ([...editor.replica.records[root].values()].filter(({ removed }) => !removed).length >= MAX_PAGES_OR_BOARDS) {
    return void toast.error(`A canvas holds at most ${MAX_PAGES_OR_BOARDS.toLocaleString("en")} ${root}.`);
  }
  let number = siblings.length + 1;
  while (siblings.some(({ name }) => name === `${noun} ${number}`)) number++;
  const [id, z] = [newId(), generateKeyBetween(ordered(siblings).at(-1)?.z, null)];
  editor.commit([{ type: "create", root, id, fields: { name: `${noun} ${number}`, z, ...fields } }]);
  return id;
}

export function addPage(editor: Editor): void {
  const id = add(editor, "pages", editor.state.pages, "Page", {});
  if (id) goToPage(editor, id);
}

/** To the right of all else, and as large as the last. */
export function addBoard(editor: Editor): void {
  const { boards, elements, page, settings } = editor.state;
  const taken = [...elements.map(bounds), ...allBoards(editor.state)];
  const all = taken.length ? union(taken) : { x: -BOARD_GAP, y: 0, width: 0 };
  const { y, width, height } = ordered(boards).at(-1) ??
    mainBoard(settings) ?? { ...DEFAULTS.boards, y: Math.round(all.y) };
  const box = { x: Math.round(all.x + all.width + BOARD_GAP), y, width, height };
  if (add(editor, "boards", boards, "Board", { ...box, page, fill: DEFAULTS.boards.fill })) showBoard(editor, box);
}

export function move(editor: Editor, root: Part, entries: Entry[], from: number, to: number): void {
  const rest = entries.toSpliced(from, 1);
  const [low, high] = [rest[to - 1]?.z, rest[to]?.z];
  if (low !== high) return editor.commit([setting(root, entries[from]!.id, { z: generateKeyBetween(low, high) })]);
  // There is no key between two equal ones.
  const keys = generateNKeysBetween(null, null, entries.length);
  editor.commit(rest.toSpliced(to, 0, entries[from]!).map(({ id }, index) => setting(root, id, { z: keys[index] })));
}

/** A page goes with all that is on it. A board leaves its elements. */
export function remove(editor: Editor, root: Part, { id, name }: Entry): void {
  const gone: [Root, string][] = [[root, id]];
  for (const inner of root === "pages" ? (["boards", "elements"] as const) : []) {
    for (const record of editor.replica.records[inner].values()) {
      if (record.page === id && !record.removed) gone.push([inner, record.id]);
    }
  }
  const mark = (removed: boolean) => editor.commit(gone.map(([root, id]) => setting(root, id, { removed })));
  mark(true);
  toast(`Removed “${name || id}”`, { action: { label: "Restore", onClick: () => mark(false) } });
}
