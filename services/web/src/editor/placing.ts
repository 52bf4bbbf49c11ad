import type { Editor } from "./Editor";
import { middleOfView } from "./framing";
import { told } from "../ui/told";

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
