import { copiesOf } from "../../model/copies";
import { between, bounds, boxAround, encloses, holds, plus, union } from "../../model/geometry";
import type { Element, Point } from "../../model/records";
import { frameOf, isBound, moved } from "../../model/transforms";
import type { Editor } from "../Editor";
import { add, topOf } from "../actions";
import { panned } from "../camera";
import { enteredGroups, withContents, withGroups } from "../picking";
import { crop } from "./crop";
import { type Gesture, type Pointer, type Target, snapper } from "./gesture";
import { editPath } from "./paths";
import { reshaping, show } from "./previewing";
import { resize, rotate } from "./transform";

export function pan(editor: Editor, start: Pointer): Gesture {
  let last = start.screen;
  return {
    move({ screen }) {
      editor.set({ camera: panned(editor.state.camera, ...between(screen, last)) });
      last = screen;
    },
    end() {},
  };
}

export function select(editor: Editor, pointer: Pointer, { id, handle }: Target): Gesture {
  const [selected, element] = [editor.unlocked(), editor.element(id ?? "")];
  const [only] = selected;
  const side = () => handle?.split(",").map(Number) as Point | undefined;
  if (only?.kind === "image" && editor.state.cropping) {
    if (handle || holds(only, pointer.page)) return crop(editor, pointer, only, side());
    editor.set({ cropping: null });
  }
  if (only && handle === "rotate") return rotate(editor, pointer, selected);
  if (only && handle?.includes(",")) return resize(editor, pointer, selected, side()!);
  if (handle && (only?.kind === "arrow" || only?.kind === "line")) return editPath(editor, only, handle);
  if (element) return press(editor, pointer, element);
  const isOnSelection =
    only &&
    !pointer.shift &&
    (selected.length > 1 || (only.kind !== "arrow" && only.kind !== "line")) &&
    holds(frameOf(selected), pointer.page);
  return isOnSelection ? drag(editor, pointer, () => editor.set({ selection: [] })) : marquee(editor, pointer);
}

function marquee(editor: Editor, start: Pointer): Gesture {
  const kept = start.shift ? editor.state.selection : [];
  editor.set({ selection: kept });
  return {
    scrolls: true,
    move({ page }) {
      const box = boxAround([start.page, page]);
      const inside = editor.sheet.shown(box).filter((element) => !element.locked && encloses(box, bounds(element)));
      editor.set({ marquee: box, selection: [...new Set([...kept, ...withGroups(editor, inside)])] });
    },
    end() {},
  };
}

/** Select what was pressed, with its group unless Ctrl is held, and be ready to drag it. */
function press(editor: Editor, start: Pointer, element: Element): Gesture {
  const pressed = start.mod ? [element.id] : withGroups(editor, [element], enteredGroups(editor));
  const before = editor.state.selection;
  const wasSelected = before.includes(element.id);
  if (!wasSelected) editor.set({ selection: start.shift ? [...new Set([...before, ...pressed])] : pressed });
  return drag(editor, start, () => {
    const gone = new Set(pressed);
    if (wasSelected) editor.set({ selection: start.shift ? before.filter((id) => !gone.has(id)) : pressed });
  });
}

/** Move the selection or, with Alt, a copy of it. Shift keeps to one axis. */
function drag(editor: Editor, start: Pointer, clicked: () => void): Gesture {
  const originals = withContents(editor, editor.unlocked());
  const elements = start.alt ? copiesOf(originals, [0, 0], editor.state.page, topOf(editor)) : originals;
  const free = elements.filter((element) => !isBound(element));
  const [box, snap] = [union(free.map(bounds)), snapper(editor, elements)];

  function travel(pointer: Pointer): Point {
    const by = between(start.page, pointer.page);
    const axis = Math.abs(by[0]) > Math.abs(by[1]) ? 0 : 1;
    if (pointer.shift) by[1 - axis] = 0;
    if (!free.length) return by;
    return plus(by, snap.box({ ...box, x: box.x + by[0], y: box.y + by[1] }, pointer, pointer.shift ? [axis] : [0, 1]));
  }
  const copiesAt = (by: Point) => elements.map((element) => ({ ...element, ...moved(element, by) }));
  const moving = reshaping(editor, elements, (pointer) => {
    const by = travel(pointer);
    return { fields: (element) => moved(element, by), matrix: new DOMMatrix().translate(...by) };
  });
  return {
    scrolls: true,
    move: (pointer) => (start.alt ? show(editor, copiesAt(travel(pointer))) : moving.move(pointer)),
    end(pointer, hasMoved) {
      if (!hasMoved) clicked();
      else if (start.alt) add(editor, copiesAt(travel(pointer)));
      else moving.end(pointer, hasMoved);
    },
  };
}
