import {
  Circle,
  Diamond,
  Eraser,
  Hand,
  type LucideIcon,
  MousePointer2,
  MoveUpRight,
  Pencil,
  Slash,
  Square,
  Type,
} from "lucide-react";
import { exact, pathFields, plus } from "../model/geometry";
import type { Point } from "../model/records";
import type { Editor } from "./Editor";
import { add, focusStage, newElement, startText } from "./actions";
import { registerCommands } from "./commands/registry";
import { drawFreehand, drawLine, drawShape, erase, placeText, shapeAround } from "./gestures/draw";
import type { Gesture, Pointer, Target } from "./gestures/gesture";
import { drawArrow } from "./gestures/paths";
import { pan, select } from "./gestures/select";

export interface Tool {
  tool: string;
  label: string;
  key: string;
  icon: LucideIcon;
  writes: boolean;
  start(editor: Editor, pointer: Pointer, target: Target): Gesture;
  /** What Enter does with it, for those who use no pointer. */
  place?(editor: Editor, at: Point): void;
}

export const TOOLS: Tool[] = [];

export const toolInHand = (editor: Editor) => TOOLS.find(({ tool }) => tool === editor.state.tool)!;

export function registerTool(added: Tool): void {
  const { tool, label, key, icon, writes } = added;
  TOOLS.push(added);
  registerCommands({
    id: `tool.${tool}`,
    label,
    group: "Tools",
    icon,
    keys: [key.toUpperCase()],
    writes,
    run(editor) {
      editor.set(tool === "freehand" || tool === "eraser" ? { tool, selection: [] } : { tool });
      focusStage();
    },
  });
}

const shapeTool = (shape: string, label: string, key: string, icon: LucideIcon): Tool => ({
  tool: shape,
  label,
  key,
  icon,
  writes: true,
  start: (editor, pointer) => drawShape(editor, pointer, shape),
  place: (editor, at) => add(editor, [newElement(editor, "shape", { shape, ...shapeAround(at) })]),
});

const segmentAround = (at: Point) => [plus(at, [-60, 0]), plus(at, [60, 0])].map(exact);

const BUILT_IN: Tool[] = [
  { tool: "select", label: "Select", key: "v", icon: MousePointer2, writes: false, start: select },
  { tool: "hand", label: "Hand", key: "h", icon: Hand, writes: false, start: pan },
  shapeTool("rectangle", "Rectangle", "r", Square),
  shapeTool("ellipse", "Ellipse", "o", Circle),
  shapeTool("diamond", "Diamond", "d", Diamond),
  {
    tool: "arrow",
    label: "Arrow",
    key: "a",
    icon: MoveUpRight,
    writes: true,
    start: drawArrow,
    place: (editor, at) => add(editor, [newElement(editor, "arrow", { waypoints: segmentAround(at) })]),
  },
  {
    tool: "line",
    label: "Line",
    key: "l",
    icon: Slash,
    writes: true,
    start: drawLine,
    place: (editor, at) => add(editor, [newElement(editor, "line", { ...pathFields(segmentAround(at)) })]),
  },
  { tool: "freehand", label: "Pen", key: "p", icon: Pencil, writes: true, start: drawFreehand },
  { tool: "eraser", label: "Eraser", key: "e", icon: Eraser, writes: true, start: erase },
  { tool: "text", label: "Text", key: "t", icon: Type, writes: true, start: placeText, place: startText },
];
BUILT_IN.forEach(registerTool);
