import type { Editor } from "../../editor/Editor";
import { focusStage } from "../../editor/actions";
import { useLayout, wide } from "../../editor/panels/layout";
import { useDock } from "./store";

export const KEYS = "Mod+L";

/** The width in assistant.css, with its margin. */
const WIDTH = 362;

/** The properties fit beside it, and still leave room for a drawing. */
const roomy = matchMedia("(width >= 1600px)");

let wantsFocus = false;

export function toggleDock(): void {
  wantsFocus = !useDock.getState().isOpen;
  useDock.setState({ isOpen: wantsFocus });
  if (!wantsFocus) focusStage();
}

/** A panel that comes back after a reload leaves the keys with the canvas. */
export const wasJustOpened = () => wantsFocus;

/** Share the screen with the other panels. Those that it pushes out come back when it closes. */
export function startDock(editor: Editor): void {
  if (!editor.canEdit) return;
  let hadProperties = false;
  const place = (isOpen: boolean) =>
    useLayout.setState(({ properties, side }) => {
      if (!isOpen) return { dock: 0, properties: properties || hadProperties };
      hadProperties = properties && wide.matches;
      return { dock: WIDTH, properties: properties && roomy.matches, side: wide.matches ? side : null };
    });
  if (useDock.getState().isOpen) place(true);
  useDock.subscribe(({ isOpen }, before) => isOpen !== before.isOpen && place(isOpen));
  useLayout.subscribe(({ dock, properties, side }) => {
    if (dock && !wide.matches && (properties || side)) useDock.setState({ isOpen: false });
  });
}
