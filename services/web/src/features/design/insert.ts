import { AppWindow, Code, type LucideIcon, QrCode, Smartphone, Smile, Spline } from "lucide-react";
import type { Editor } from "../../editor/Editor";
import { add, newElement } from "../../editor/actions";
import { registerCommands } from "../../editor/commands/registry";
import { DEFAULTS, type KindName } from "../../generated/model";
import type { Fields, Point } from "../../model/records";
import { isDarkColor } from "../../ui/color";

const CODE = "function greet(name) {\n  return `Hello, ${name}!`;\n}";

/** Each with what it starts as. `ink` shows on the canvas's background. */
const BLOCKS: [KindName, string, LucideIcon, (ink: string) => Fields][] = [
  ["code", "Code", Code, () => ({ text: CODE, language: "javascript", height: 150, autoSize: true })],
  ["window", "Window", AppWindow, () => ({ width: 640, height: 400, windowType: "browser", url: "example.com" })],
  ["phone", "Phone", Smartphone, () => ({ camera: "island" })],
  ["icon", "Icon", Smile, (color) => ({ color })],
  ["qr", "QR code", QrCode, () => ({ text: "https://example.com" })],
  ["drawing", "SVG path", Spline, (stroke) => ({ stroke, data: "M4 70C20 10 40 10 50 50S80 90 96 30" })],
];

function insert(editor: Editor, kind: KindName, start: (ink: string) => Fields, [x, y]: Point): void {
  const ink = isDarkColor(editor.state.settings.background) ? "#f3f4f6" : DEFAULTS.text.color;
  const element = newElement(editor, kind, start(ink));
  add(editor, [{ ...element, x: Math.round(x - element.width / 2), y: Math.round(y - element.height / 2) }]);
  if (kind === "code" || kind === "qr") editor.set({ editing: element.id, tool: "select" });
}

registerCommands(
  ...BLOCKS.map(([kind, label, icon, start]) => ({
    id: `insert.${kind}`,
    label,
    icon,
    group: "Insert",
    writes: true,
    place: "insert" as const,
    run: (editor: Editor, at: Point) => insert(editor, kind, start, at),
  })),
);
