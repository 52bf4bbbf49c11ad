import { bounds, boxAround, encloses } from "../../model/geometry";
import type { Editor } from "../Editor";
import { moved } from "../actions";
import { panned } from "../camera";
import { type Gesture, type Pointer, reshaping } from "./gesture";

export function pan(editor: Editor, start: Pointer): Gesture {
  const { camera } = editor.state;
  return {
    move: ({ screen }) =>
      editor.set({ camera: panned(camera, start.screen[0] - screen[0], start.screen[1] - screen[1]) }),
    end() {},
  };
}

export function marquee(editor: Editor, start: Pointer): Gesture {
  const kept = start.shift ? editor.state.selection : [];
  editor.set({ selection: kept });
  return {
    move({ page }) {
      const box = boxAround([start.page, page]);
      const inside = editor.state.elements.filter((element) => encloses(box, bounds(element)));
      editor.set({ marquee: box, selection: [...new Set([...kept, ...inside.map(({ id }) => id)])] });
    },
    end() {},
  };
}

/** Select what was pressed, with its group, and move the selection. */
export function drag(editor: Editor, start: Pointer, id: string): Gesture {
  const group = editor.element(id)?.groups.at(-1);
  const pressed = group
    ? editor.state.elements.filter(({ groups }) => groups.includes(group)).map((member) => member.id)
    : [id];
  const before = editor.state.selection;
  const wasSelected = before.includes(id);
  if (!wasSelected) editor.set({ selection: start.shift ? [...new Set([...before, ...pressed])] : pressed });

  const moving = reshaping(editor, editor.canEdit ? editor.selected() : [], (element, { page }) =>
    moved(element, [page[0] - start.page[0], page[1] - start.page[1]]),
  );
  return {
    move: moving.move,
    end(pointer, hasMoved) {
      moving.end(pointer, hasMoved);
      if (wasSelected && !hasMoved)
        editor.set({ selection: start.shift ? before.filter((other) => !pressed.includes(other)) : pressed });
    },
  };
}
