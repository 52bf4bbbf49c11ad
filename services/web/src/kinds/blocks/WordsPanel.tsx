import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { focusStage, stopEditing } from "../../editor/actions";
import { useEditor } from "../../editor/context";
import type { Element } from "../../model/records";
import { fontStack } from "../../ui/fonts";
import { Floating } from "../Floating";

const TITLES: Record<string, string> = { code: "Code", qr: "Text or link", window: "Title" };

/** The text of an element that the server draws, beside it. `children` is the input. */
export function WordsPanel({ element, children }: { element: Element; children: ReactNode }) {
  const editor = useEditor();
  const lines = useRef<HTMLDivElement>(null);
  const isCode = element.kind === "code";
  useEffect(() => {
    // One keystroke should not replace a whole listing.
    const input = lines.current!.querySelector("textarea")!;
    if (isCode) input.setSelectionRange(input.value.length, input.value.length);
  }, [isCode]);
  return (
    <Floating
      element={element}
      sides={["below", "right", "left", "above"]}
      className="source-panel"
      role="group"
      aria-label={TITLES[element.kind]}
      onKeyDown={isCode ? indent : undefined}
    >
      <header>
        <strong>{TITLES[element.kind]}</strong>
        <button type="button" onClick={() => (stopEditing(editor), focusStage())}>
          Done
        </button>
      </header>
      <div className="source-scroll">
        <div ref={lines} className="source-lines" style={{ fontFamily: fontStack("mono", element.text) }}>
          {element.text.split("\n").map((line, index) => (
            <div key={index} data-line={isCode ? index + 1 : ""} aria-hidden>
              {line || " "}
            </div>
          ))}
          {children}
        </div>
      </div>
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
