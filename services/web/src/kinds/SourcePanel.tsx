import { type ReactNode, useEffect, useRef } from "react";
import { toast } from "sonner";
import { callTool, messageOf } from "../api/http";
import type { Editor } from "../editor/Editor";
import { focusStage, set, stopEditing } from "../editor/actions";
import { useEditor } from "../editor/context";
import type { Filled } from "../model/records";
import { fontStack } from "../ui/fonts";
import { Floating } from "./Floating";
import type { Fault, FigureElement } from "./figures";

interface Props {
  element: FigureElement | Filled<"markdown">;
  fault?: Fault;
  isOffline?: boolean;
  /** The input, bound to the element's text. */
  children: ReactNode;
}

const LANGUAGES = { math: "LaTeX", diagram: "Mermaid", markdown: "Markdown" };
const HAS_SHAPES = /^\s*(flowchart|graph|mindmap)\b/m;

/** The source of math, a diagram or a document, with numbered lines and the one at fault marked. */
export function SourcePanel({ element, fault, isOffline, children }: Props) {
  const editor = useEditor();
  const lines = useRef<HTMLDivElement>(null);
  const language = LANGUAGES[element.kind];
  const faultyLine = Number(fault?.reason.match(/^\w+, line (\d+)/)?.[1]);
  useEffect(() => {
    // One keystroke should not replace a whole diagram.
    const input = lines.current!.querySelector("textarea")!;
    if (input.value.includes("\n")) input.setSelectionRange(input.value.length, input.value.length);
  }, []);
  return (
    <Floating
      element={element}
      sides={element.kind === "math" ? ["below", "above", "right"] : ["right", "left", "below"]}
      className="source-panel"
      role="group"
      aria-label={`${language} source`}
    >
      <header>
        <strong>{language}</strong>
        {element.kind === "diagram" && !fault && HAS_SHAPES.test(element.text) && (
          <button type="button" onClick={() => void toShapes(editor, element)}>
            Turn into shapes
          </button>
        )}
        <button type="button" onClick={() => (stopEditing(editor), focusStage())}>
          Done
        </button>
      </header>
      <div className="source-scroll">
        <div ref={lines} className="source-lines" style={{ fontFamily: fontStack("mono", element.text) }}>
          {element.text.split("\n").map((line, index) => (
            <div key={index} data-line={index + 1} data-faulty={index + 1 === faultyLine} aria-hidden>
              {line || " "}
            </div>
          ))}
          {children}
        </div>
      </div>
      <p role="status" data-tone={fault ? "fault" : undefined}>
        {fault && `${fault.reason.replace(/ It reads: .*/, "")} ${fault.hint}`}
        {isOffline && "It will be drawn when the server can be reached."}
      </p>
    </Floating>
  );
}

async function toShapes(editor: Editor, { id, text }: FigureElement): Promise<void> {
  stopEditing(editor);
  try {
    const { canvasId } = editor;
    const { ids } = await callTool<"add_diagram", { ids: string[] }>("add_diagram", {
      canvasId,
      source: text,
      near: id,
    });
    editor.commit([set(id, { removed: true })]);
    editor.set({ selection: ids });
  } catch (error) {
    toast.error(messageOf(error));
  }
}
