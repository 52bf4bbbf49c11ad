import { endsOf } from "../../model/Sheet";
import type { Lifted } from "../../model/lifting";
import type { Element, Fields } from "../../model/records";
import { isBound } from "../../model/transforms";
import type { Editor } from "../Editor";
import { change } from "../actions";
import type { Gesture, Pointer } from "./gesture";

const MOST_PREVIEWED = 300;

/** What a gesture would do if it ended now. */
interface Plan {
  fields(element: Element): Fields;
  /** Much the same, done to a picture of several elements. */
  matrix?: DOMMatrixReadOnly;
}

export function show(editor: Editor, elements: Element[], lifted: Lifted | null = null): void {
  editor.set({ preview: new Map(elements.map((element) => [element.id, element])), lifted });
}

/** A gesture that sets fields of existing elements: a preview while it lasts, and one event at its end (rule P5). */
export function reshaping(editor: Editor, elements: Element[], plan: (pointer: Pointer) => Plan): Gesture {
  /** From each element as it is now, so that what others do to it meanwhile still shows. */
  const current = (element: Element) => editor.sheet.atRest(element.id) ?? element;
  let load: ReturnType<typeof divided> | undefined;
  return {
    scrolls: true,
    move(pointer) {
      const { fields, matrix } = plan(pointer);
      const lifts = !!matrix && elements.length > MOST_PREVIEWED && !editor.sheet.poses.size;
      const { singly, tethered, ids } = (load ??= divided(editor, elements, lifts));
      const previews = singly.map((element) => ({ ...current(element), ...fields(element) }));
      show(editor, [...previews, ...tethered.map(current)], matrix && ids.size ? { ids, matrix } : null);
    },
    end: (pointer, hasMoved) => (hasMoved ? change(editor, elements, plan(pointer).fields) : editor.commit([])),
  };
}

/** A large gesture lifts its elements, with the arrows between them. Only arrows that must bend are previewed singly. */
function divided(editor: Editor, elements: Element[], lifts: boolean) {
  const ids = new Set(lifts ? elements.filter((element) => !isBound(element)).map(({ id }) => id) : []);
  const own = new Set(elements.map(({ id }) => id));
  const tethered: Element[] = [];
  for (const arrow of editor.sheet.arrowsAt(ids)) {
    const keepsShape = endsOf(arrow).every((end) => ids.has(end)) && (own.has(arrow.id) || !arrow.waypoints.length);
    if (keepsShape) ids.add(arrow.id);
    else if (!own.has(arrow.id)) tethered.push(arrow);
  }
  return { singly: elements.filter(({ id }) => !ids.has(id)), tethered, ids };
}
