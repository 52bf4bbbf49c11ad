import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { toast } from "sonner";
import { callTool, messageOf } from "../api/http";
import type { Editor } from "../editor/Editor";
import { focusStage, set, stopEditing } from "../editor/actions";
import { useEditor } from "../editor/context";
import type { Element } from "../model/records";
import { fontStack } from "../ui/fonts";
import { Floating } from "./Floating";
import type { Fault, FigureElement } from "./figures";

interface Props {
  element: Element;
  fault?: Fault;
  isOffline?: boolean;
  /** The input, bound to the element's text. */
  children: ReactNode;
}

const LANGUAGES: Record<string, string> = { math: "LaTeX", diagram: "Mermaid", markdown: "Markdown" };
const TITLES: Record<string, string> = { code: "Code", qr: "Text or link", window: "Title" };
const HAS_SHAPES = /^\s*(flowchart|graph|mindmap)\b/m;

/** The text that an element is drawn from, beside it. The lines of a listing are numbered, and the one at fault marked. */
export function SourcePanel({ element, fault, isOffline, children }: Props) {
  const editor = useEditor();
  const lines = useRef<HTMLDivElement>(null);
  const [language, title] = [LANGUAGES[element.kind], TITLES[element.kind]];
  const isCode = element.kind === "code";
  const isTall = element.kind === "diagram" || element.kind === "markdown";
  const faultyLine = Number(fault?.reason.match(/^\w+, line (\d+)/)?.[1]);
  useEffect(() => {
    // One keystroke should not replace a whole listing.
    const input = lines.current!.querySelector("textarea")!;
    if (isCode || input.value.includes("\n")) input.setSelectionRange(input.value.length, input.value.length);
  }, [isCode]);
  return (
    <Floating
      element={element}
      sides={isTall ? ["right", "left", "below"] : ["below", "above", "right", "left"]}
      className="source-panel"
      role="group"
      aria-label={title ?? `${language} source`}
      onKeyDown={isCode ? indent : undefined}
    >
      <header>
        <strong>{title ?? language}</strong>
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
            <div
              key={index}
              data-line={language || isCode ? index + 1 : ""}
              data-faulty={index + 1 === faultyLine}
              aria-hidden
            >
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

/** Escape still leaves the input, so the keyboard is not trapped. */
function indent(event: KeyboardEvent): void {
  if (event.key !== "Tab" || event.shiftKey || !(event.target instanceof HTMLTextAreaElement)) return;
  event.preventDefault();
  event.target.setRangeText("  ", event.target.selectionStart, event.target.selectionEnd, "end");
  event.target.dispatchEvent(new Event("input"));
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
