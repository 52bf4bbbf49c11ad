import {
  Circle,
  Diamond,
  Hand,
  type LucideIcon,
  MousePointer2,
  MoveUpRight,
  Pencil,
  Slash,
  Square,
  Type,
} from "lucide-react";
import type { Editor } from "./Editor";
import type { Target } from "./gestures";
import type { Gesture, Pointer } from "./gestures/gesture";

export interface Tool {
  tool: string;
  label: string;
  key: string;
  icon: LucideIcon;
  writes: boolean;
  start?(editor: Editor, pointer: Pointer, target: Target): Gesture;
}

export function registerTool(tool: Tool): void {
  TOOLS.push(tool);
}

export const TOOLS: Tool[] = [
  { tool: "select", label: "Select", key: "v", icon: MousePointer2, writes: false },
  { tool: "hand", label: "Hand", key: "h", icon: Hand, writes: false },
  { tool: "rectangle", label: "Rectangle", key: "r", icon: Square, writes: true },
  { tool: "ellipse", label: "Ellipse", key: "o", icon: Circle, writes: true },
  { tool: "diamond", label: "Diamond", key: "d", icon: Diamond, writes: true },
  { tool: "arrow", label: "Arrow", key: "a", icon: MoveUpRight, writes: true },
  { tool: "line", label: "Line", key: "l", icon: Slash, writes: true },
  { tool: "freehand", label: "Pen", key: "p", icon: Pencil, writes: true },
  { tool: "text", label: "Text", key: "t", icon: Type, writes: true },
];
