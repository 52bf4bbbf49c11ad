import type { Editor } from "../Editor";
import { toPage } from "../camera";
import { copyToClipboard, receive } from "../clipboard";
import { removeSelected } from "../commands/edit";
import { middleOfView } from "../framing";
import { isForCanvas, isTyping } from "../shortcuts";
import type { Input } from "./input";

/** The clipboard and drops. A drop is taken anywhere, or one on a panel would open the file in place of the canvas. */
export function listenForTransfers(editor: Editor, input: Input, signal: AbortSignal): void {
  function copied(event: ClipboardEvent): void {
    const elements = event.type === "cut" ? editor.unlocked() : editor.selected();
    const isTextSelected = !!getSelection()?.toString();
    if (!isForCanvas(event) || isTextSelected || !elements.length || !event.clipboardData) return;
    event.preventDefault();
    if (copyToClipboard(editor, elements, event.clipboardData) && event.type === "cut") removeSelected(editor);
  }

  function pasted(event: ClipboardEvent): void {
    if (!isForCanvas(event) || !event.clipboardData) return;
    event.preventDefault();
    receive(editor, event.clipboardData, input.hover ? toPage(editor.state.camera, input.hover) : middleOfView(editor));
  }

  function dragged(event: DragEvent): void {
    const hasFiles = event.dataTransfer?.types.includes("Files");
    const isOverStage = event.target instanceof Element && event.target.closest(".stage") && !isTyping(event);
    if (event.defaultPrevented || !(hasFiles || isOverStage)) return;
    event.preventDefault();
    if (event.type === "drop" && event.dataTransfer)
      receive(editor, event.dataTransfer, toPage(editor.state.camera, [event.clientX, event.clientY]));
  }

  addEventListener("copy", copied, { signal });
  addEventListener("cut", copied, { signal });
  addEventListener("paste", pasted, { signal });
  addEventListener("dragover", dragged, { signal });
  addEventListener("drop", dragged, { signal });
}
