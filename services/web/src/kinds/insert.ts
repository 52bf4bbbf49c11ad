import { Sigma, Table, Workflow } from "lucide-react";
import type { Editor } from "../editor/Editor";
import { creation, newElement } from "../editor/actions";
import { registerCommands } from "../editor/commands/registry";
import type { Element, Point } from "../model/records";
import { goodPicture } from "./Figure";
import { type FigureElement, sizeFor } from "./figures";
import { filledFrom } from "./grid";

export const EXAMPLES = {
  math: "e^{i\\pi} + 1 = 0",
  diagram: "sequenceDiagram\n  Client->>Server: Request\n  Server-->>Client: Reply",
};

function add(editor: Editor, element: Element, [x, y]: Point): void {
  const corner = { x: Math.round(x - element.width / 2), y: Math.round(y - element.height / 2) };
  editor.commit([creation({ ...element, ...corner })]);
  editor.set({ editing: element.id, selection: [element.id], tool: "select" });
}

function addTable(editor: Editor, at: Point): void {
  const blank = Array.from({ length: 3 }, () => ["", "", ""]);
  add(
    editor,
    newElement(editor, "table", { ...filledFrom({}, 0, 0, blank), width: 210, height: 94.5, autoSize: true }),
    at,
  );
}

async function addFigure(editor: Editor, kind: keyof typeof EXAMPLES, at: Point): Promise<void> {
  const element = newElement(editor, kind, { text: EXAMPLES[kind], width: 280, height: 120 }) as FigureElement;
  const picture = await goodPicture(editor, element);
  add(editor, { ...element, ...(picture && sizeFor(element, picture, 1)) }, at);
}

const shared = { group: "Insert", writes: true, place: "insert" } as const;

registerCommands(
  { ...shared, id: "insert.table", label: "Table", icon: Table, run: addTable },
  { ...shared, id: "insert.math", label: "Math", icon: Sigma, run: (editor, at) => addFigure(editor, "math", at) },
  {
    ...shared,
    id: "insert.diagram",
    label: "Diagram",
    icon: Workflow,
    run: (editor, at) => addFigure(editor, "diagram", at),
  },
);
