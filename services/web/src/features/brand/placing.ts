import type { Editor } from "../../editor/Editor";
import { middleOfView } from "../../editor/actions";
import { told } from "../../ui/told";

/** The corner of a box in the middle of the screen. */
export function placeFor(editor: Editor, width: number, height: number) {
  const [x, y] = middleOfView(editor);
  return { x: Math.round(x - width / 2), y: Math.round(y - height / 2) };
}

/** Select the block that a tool adds. */
export async function placed(editor: Editor, add: () => Promise<unknown>): Promise<void> {
  if (editor.holdsOff()) return;
  const answer = (await told(add())) as { id: string } | undefined;
  if (answer) editor.set({ selection: [answer.id], tool: "select" });
}

export const asDataUrl = (file: Blob) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("load", () => resolve(reader.result as string));
    reader.addEventListener("error", reject);
    reader.readAsDataURL(file);
  });
