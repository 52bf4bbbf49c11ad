import { simpleDiffString } from "lib0/diff";
import { useLayoutEffect, useRef } from "react";
import { MAX_TEXT } from "../../generated/model";
import { movedPosition } from "../../sync/edits";
import { storable } from "../../ui/words";
import type { Editor } from "../Editor";
import { creation, focusStage, stopEditing } from "../actions";
import { useEditor } from "../context";
import { show } from "../gestures/previewing";

/** Typing goes straight into the shared text, and what others type appears without moving the caret. */
export function TextInput({ id }: { id: string }) {
  const editor = useEditor();
  const input = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => bind(editor, id, input.current!), [editor, id]);
  return (
    <textarea
      ref={input}
      aria-label="Text"
      dir="auto"
      style={{ letterSpacing: "inherit", textAlignLast: "inherit" }}
      maxLength={MAX_TEXT}
      spellCheck={false}
      // Switching to another window, to look something up, does not end the edit.
      onBlur={() => document.hasFocus() && stopEditing(editor)}
      onKeyDown={(event) => {
        const { key, ctrlKey, metaKey, nativeEvent } = event;
        if (nativeEvent.isComposing || !(key === "Escape" || (key === "Enter" && (ctrlKey || metaKey)))) return;
        event.preventDefault();
        stopEditing(editor);
        focusStage();
      }}
    />
  );
}

function bind(editor: Editor, id: string, box: HTMLTextAreaElement): () => void {
  const record = () => editor.replica.records.elements.get(id);
  /** A textarea turns every kind of line break into a line feed. */
  const asShown = (text: string) => text.replace(/\r\n?/g, "\n");
  /** The shared text as the box last showed it, then each version since. Only a composition holds versions back. */
  let versions = [asShown(record()?.text ?? "")];
  let isComposing = false;

  function received(): void {
    const text = asShown(record()?.text ?? "");
    if (text !== versions.at(-1)) versions.push(text);
    // Setting the value would end the composition, and leave its half-made word in the text.
    if (isComposing) return;
    versions = [text];
    if (box.value === text) return;
    const [start, end] = [box.selectionStart, box.selectionEnd].map((at) => movedPosition(at, box.value, text));
    box.value = text;
    box.setSelectionRange(start!, end!);
  }

  function typed(): void {
    const value = storable(box.value);
    const element = editor.sheet.atRest(id) ?? editor.element(id)!;
    if (isComposing) return show(editor, [{ ...element, text: value }]);
    const { index, remove, insert } = simpleDiffString(versions[0]!, value);
    const carried = (at: number) =>
      versions.slice(1).reduce((to, next, step) => movedPosition(to, versions[step]!, next), at);
    const [start, end, latest] = [carried(index), carried(index + remove), versions.at(-1)!];
    const after = latest.slice(0, start) + insert + latest.slice(end);
    if (versions.length > 1) {
      box.value = after;
      box.setSelectionRange(start + insert.length, start + insert.length);
    }
    versions = [after];
    const before = record()?.text;
    editor.commit([
      before === undefined
        ? creation({ ...element, text: after })
        : { type: "text", root: "elements", id, before, after },
    ]);
  }

  const listening = new AbortController();
  box.addEventListener("input", typed, listening);
  box.addEventListener("compositionstart", () => (isComposing = true), listening);
  box.addEventListener("compositionend", () => ((isComposing = false), typed()), listening);
  editor.replica.on("records", received);
  box.value = versions[0]!;
  box.focus({ preventScroll: true });
  box.select();
  return () => {
    listening.abort();
    editor.replica.off("records", received);
  };
}
