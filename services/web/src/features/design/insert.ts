import { AppWindow, Code, type LucideIcon, QrCode, Smartphone, Smile, Spline } from "lucide-react";
import type { Editor } from "../../editor/Editor";
import { add, newElement } from "../../editor/actions";
import { registerCommands } from "../../editor/commands/registry";
import type { KindName } from "../../generated/model";
import type { Fields, Point } from "../../model/records";

const CODE = "function greet(name) {\n  return `Hello, ${name}!`;\n}";

/** Each with what it starts as. */
const BLOCKS: [KindName, string, LucideIcon, Fields][] = [
  ["code", "Code", Code, { text: CODE, language: "javascript", height: 150, autoSize: true }],
  ["window", "Window", AppWindow, { width: 640, height: 400, windowType: "browser", url: "example.com" }],
  ["phone", "Phone", Smartphone, { camera: "island" }],
  ["icon", "Icon", Smile, {}],
  ["qr", "QR code", QrCode, { text: "https://example.com" }],
  ["drawing", "SVG path", Spline, { data: "M4 70C20 10 40 10 50 50S80 90 96 30" }],
];

function insert(editor: Editor, kind: KindName, start: Fields, [x, y]: Point): void {
  const element = newElement(editor, kind, start);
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
