import { MARGINS } from "../generated/model";
import type { Box } from "./geometry";
import type { Filled } from "./records";

type Settings = Filled<"settings">;

/** Null on an endless canvas. */
export const mainBoard = ({ width, height }: Settings): Box | null =>
  width && height ? { x: 0, y: 0, width, height } : null;

/** Every board of a page, the main one last. */
export const allBoards = ({ boards, settings }: { boards: Box[]; settings: Settings }) =>
  boards.concat(mainBoard(settings) ?? []);

/** The area inside the margins, for each page of the main board. */
export function safeAreas(settings: Settings): Box[] {
  const [board, { edge, fold }] = [mainBoard(settings), MARGINS];
  if (!board) return [];
  const [y, height, half] = [edge, board.height - 2 * edge, board.width / 2];
  const areas = settings.flipbook
    ? [edge, half + fold].map((x) => ({ x, y, width: half - edge - fold, height }))
    : [{ x: edge, y, width: board.width - 2 * edge, height }];
  return areas.filter((area) => area.width > 0 && area.height > 0);
}

/** The grid's lines, as boxes with no width or no height. */
export function gridLines(settings: Settings): Box[] {
  const board = mainBoard(settings);
  if (!board) return [];
  const inner = (count: number, length: number) =>
    Array.from({ length: count - 1 }, (_, at) => (length * (at + 1)) / count);
  return [
    ...inner(settings.gridColumns, board.width).map((x) => ({ ...board, x, width: 0 })),
    ...inner(settings.gridRows, board.height).map((y) => ({ ...board, y, height: 0 })),
  ];
}

/** Those that show, which are the ones that elements snap to. */
export const paperGuides = (settings: Settings) => [
  ...(settings.showMargins ? safeAreas(settings) : []),
  ...(settings.showGrid ? gridLines(settings) : []),
];
