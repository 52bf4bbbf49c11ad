import { generateNKeysBetween } from "fractional-indexing";
import { toast } from "sonner";
import { messageOf, request } from "../api/http";
import { DEFAULTS, MAX_FILE_BYTES } from "../generated/model";
import { type Placed, roundedBox } from "../model/geometry";
import { type Element, type Point, newId } from "../model/records";
import type { Edit } from "../sync/edits";
import type { Editor } from "./Editor";

type Frame = Placed & { name: string; fill: string };

/** What Excalidraw copies, or the text of one of its files. */
export const isExcalidraw = (text: string) => /^\s*\{\s*"type"\s*:\s*"excalidraw((-api)?\/clipboard)?"/.test(text);

/** The server converts it, with the importer that reads files. On a failure, this says why and gives nothing. */
export async function fromExcalidraw(editor: Editor, text: string): Promise<{ elements: Element[]; boards: Frame[] }> {
  try {
    if (text.length > MAX_FILE_BYTES) throw new RangeError();
    const { elements, boards, warnings } = await request<{ elements: Element[]; boards: Frame[]; warnings: string[] }>(
      `/api/canvases/${editor.canvasId}/excalidraw`,
      { method: "POST", body: text.toWellFormed() },
    );
    if (warnings.length) {
      // With no file to patch, what cannot be drawn has nowhere to be kept.
      const notes = warnings.map((warning) => warning.replace(/, and is (only )?kept for export/, ""));
      toast.warning("Not all of it is pasted as it was.", { description: notes.join(" ") });
    }
    return {
      elements: elements.map((fields) => ({ ...DEFAULTS[fields.kind], ...fields })),
      boards: boards.map((board) => ({ ...board, rotation: 0 })),
    };
  } catch (error) {
    const description = error instanceof RangeError ? "At most 32 MiB can be pasted at once." : messageOf(error);
    toast.error("Nothing was pasted.", { description });
    return { elements: [], boards: [] };
  }
}

export function boardsAt(editor: Editor, frames: Frame[], [dx, dy]: Point, page: string): Edit[] {
  const last = editor.state.boards
    .map(({ z }) => z)
    .toSorted()
    .at(-1);
  const keys = generateNKeysBetween(last, null, frames.length);
  return frames.map(({ name, fill, ...box }, index) => {
    const fields = { ...roundedBox({ ...box, x: box.x + dx, y: box.y + dy }), name, fill, page, z: keys[index] };
    return { type: "create", root: "boards", id: newId(), fields };
  });
}
