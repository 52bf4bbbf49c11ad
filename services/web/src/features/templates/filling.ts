import type { Editor } from "../../editor/Editor";
import { creation, newElement, set } from "../../editor/actions";
import type { KindName } from "../../generated/model";
import { type Element, type Fields, newId } from "../../model/records";
import { contentOf } from "../../model/slots";

/** The one slot that is selected, alone or with what it holds. */
export function selectedSlot(editor: Editor): Element | undefined {
  const selected = editor.unlocked();
  const slot = selected.length <= 2 ? selected.find(({ kind }) => kind === "slot") : undefined;
  const content = slot && contentOf(slot, editor.state.elements);
  return selected.every(({ id }) => id === slot?.id || id === content?.id) ? slot : undefined;
}

/** Put a new element in a slot, in place of what it holds. */
export function fill(editor: Editor, slot: Element, kind: KindName, fields: Fields): Element {
  const { x, y, width, height, rotation, name, page } = slot;
  const held = contentOf(slot, editor.state.elements);
  // A group that the slot is alone in was left by content that has gone.
  const isAlone = editor.state.elements.filter(({ groups }) => groups.includes(slot.groups[0]!)).length === 1;
  const groups = held || isAlone ? slot.groups : [newId(), ...slot.groups];
  const content = newElement(editor, kind, { x, y, width, height, rotation, name, page, groups, ...fields });
  editor.commit([creation(content), held ? set(held.id, { removed: true }) : set(slot.id, { groups })]);
  editor.set({ selection: [content.id] });
  return content;
}
