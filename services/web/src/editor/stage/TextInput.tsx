import { useLayoutEffect, useRef } from "react";
import { MAX_TEXT } from "../../generated/model";
import type { Element } from "../../model/records";
import { movedPosition } from "../../sync/edits";
import { creation, stopEditing } from "../actions";
import { useEditor } from "../context";

/** Typing goes straight into the shared text, and what others type appears without moving the caret. */
export function TextInput({ element }: { element: Element }) {
  const editor = useEditor();
  const input = useRef<HTMLTextAreaElement>(null);
  /** The shared text that the box last showed. */
  const known = useRef(element.text);

  useLayoutEffect(() => {
    const box = input.current!;
    box.value = known.current;
    box.focus({ preventScroll: true });
    box.select();
  }, []);

  useLayoutEffect(() => {
    const box = input.current!;
    if (box.value !== element.text) {
      const [start, end] = [box.selectionStart, box.selectionEnd].map((at) =>
        movedPosition(at, box.value, element.text),
      );
      box.value = element.text;
      box.setSelectionRange(start!, end!);
    }
    known.current = element.text;
  }, [element.text]);

  function typed(value: string) {
    const [before, after] = [known.current, value.replaceAll("\0", "").toWellFormed()];
    known.current = after;
    const exists = editor.replica.records.elements.has(element.id);
    editor.commit([
      exists
        ? { type: "text", root: "elements", id: element.id, before, after }
        : creation({ ...element, text: after }),
    ]);
  }

  return (
    <textarea
      ref={input}
      aria-label="Text"
      maxLength={MAX_TEXT}
      spellCheck={false}
      onInput={(event) => typed(event.currentTarget.value)}
      onBlur={() => stopEditing(editor)}
      onKeyDown={({ key, ctrlKey, metaKey, nativeEvent, currentTarget }) => {
        if (!nativeEvent.isComposing && (key === "Escape" || (key === "Enter" && (ctrlKey || metaKey))))
          currentTarget.blur();
      }}
    />
  );
}
