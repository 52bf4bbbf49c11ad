import { VisuallyHidden } from "radix-ui";
import { type Element, titleOf } from "../../model/records";
import type { Editor } from "../Editor";
import { useEditor, useEditorState } from "../context";
import { spelled } from "../shortcuts";
import type { EditorState } from "../state";
import { toolInHand } from "../tools";

/** Tells a screen reader how the stage is worked, and what is selected. */
export function Announcer() {
  const editor = useEditor();
  const words = useEditorState(({ selection }) => {
    const only = selection.length === 1 && editor.sheet.atRest(selection[0]!);
    return only ? describe(editor, only) : selection.length > 1 ? `${selection.length} elements selected` : "";
  });
  return (
    <VisuallyHidden.Root>
      <p id="stage-help">Press N to go from element to element, and the question mark for all shortcuts.</p>
      <p className="announcer" aria-live="polite">
        {words}
      </p>
    </VisuallyHidden.Root>
  );
}

function describe(editor: Editor, element: Element): string {
  const [x, y, width, height] = [element.x, element.y, element.width, element.height].map(Math.round);
  const named = (id: string | null) => (editor.element(id ?? "") ? titleOf(editor.element(id!)!) : "nothing");
  const place =
    element.kind === "arrow"
      ? `from ${named(element.from)} to ${named(element.to)}`
      : `at ${x}, ${y}, ${width} by ${height}`;
  return `Selected ${titleOf(element)}, ${place}${element.locked ? ", locked" : ""}`;
}

/** One line on what can be done next, where that is not plain to see. */
export function Hint() {
  const editor = useEditor();
  const hint = useEditorState((state) => (editor.canEdit ? hintFor(editor, state) : ""));
  return hint && <p className="stage-hint">{hint}</p>;
}

function hintFor(editor: Editor, { tool, cropping, elements, live, selection }: EditorState): string {
  if (cropping) return "Drag an edge to crop, or the picture to move it. Press Enter when done.";
  if (tool === "arrow") return `Drag from one element to another. Hold ${spelled("Mod")} to leave the ends free.`;
  if (tool === "eraser") return "Drag across lines and words, or click an element.";
  if (toolInHand(editor).place) return "Click or drag on the canvas, or press Enter.";
  if (selection.length === 1 && editor.element(selection[0]!)?.locked)
    return `Locked. Press ${spelled("Mod+Shift+L")} to unlock it.`;
  return tool === "select" && !elements.length && !live.size
    ? `Pick a tool, double-click to write, or press ${spelled("Mod+K")} for all commands.`
    : "";
}
