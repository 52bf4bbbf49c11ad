import { create } from "zustand";
import type { KindName } from "../generated/model";
import type { Element, Fields } from "../model/records";
import type { Edit } from "../sync/edits";

/** The fields that say how an element looks, and not what or where it is. */
export const STYLE =
  "fill stroke opacity strokeWidth strokeStyle color fontSize fontFamily bold fontWeight italic underline lineHeight letterSpacing justify radius align path startHead endHead roughness fillStyle".split(
    " ",
  );

/** For each kind, what the next one that is drawn in this tab will look like. */
export const useStyles = create<{ [Name in KindName]?: Fields }>(() => ({}));

export function chooseStyle(kind: KindName, fields: Fields): void {
  useStyles.setState((styles) => ({ [kind]: { ...styles[kind], ...fields } }));
}

/** Restyling the selection sets the style for its kind. Not its opacity, or one could go on to draw unseen. */
export function rememberStyle(selected: Element | undefined, edits: Edit[]): void {
  const edit = edits.find(({ id }) => id === selected?.id);
  if (
    selected &&
    edit?.type === "set" &&
    Object.keys(edit.fields).every((name) => STYLE.includes(name) && name !== "opacity")
  )
    chooseStyle(selected.kind, edit.fields);
}
