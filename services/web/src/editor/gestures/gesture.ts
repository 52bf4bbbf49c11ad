import type { Element, Fields, Point } from "../../model/records";
import type { Editor } from "../Editor";
import { set } from "../actions";

export interface Pointer {
  page: Point;
  screen: Point;
  shift: boolean;
}

/** What happens between pressing and releasing a pointer. `move` is called only once it has really moved. */
export interface Gesture {
  move(pointer: Pointer): void;
  end(pointer: Pointer, hasMoved: boolean): void;
}

/** A gesture that sets fields of existing elements: a preview while it lasts, and one event at its end (rule P5). */
export function reshaping(
  editor: Editor,
  elements: Element[],
  fields: (element: Element, pointer: Pointer) => Fields,
): Gesture {
  return {
    move(pointer) {
      // From the record as it is now, so that what others do to it meanwhile still shows.
      const current = (element: Element) => editor.replica.records.elements.get(element.id) ?? element;
      editor.set({
        preview: new Map(elements.map((element) => [element.id, { ...current(element), ...fields(element, pointer) }])),
      });
    },
    end(pointer, hasMoved) {
      editor.commit(hasMoved ? elements.map((element) => set(element.id, fields(element, pointer))) : []);
    },
  };
}
