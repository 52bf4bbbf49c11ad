import { useSyncExternalStore } from "react";
import { create } from "zustand";
import type { Editor } from "../Editor";
import { reveal } from "../framing";

/** One of the sidebar's tabs, or a feature's panel. */
export type Side = string;

interface Layout {
  /** What the sidebar shows. */
  side: Side | null;
  /** What it shows when it is next opened. */
  lastSide: Side;
  properties: boolean;
  /** The pixels that a feature's panel takes at the left edge. */
  dock: number;
  dialog: "export" | "share" | null;
}

/** The sizes in panels.css, with their margins. */
const [PROPERTIES, SIDEBAR, SHEET_SHARE, SHEET_BOTTOM] = [252, 312, 0.42, 70];

/** There is room for both panels and a drawing between them. Otherwise one shows at a time. */
export const wide = matchMedia("(width >= 1000px)");
/** A panel is then a sheet at the bottom. */
const phone = matchMedia("(width < 640px)");

const onResize = (changed: () => void) => (
  addEventListener("resize", changed),
  () => removeEventListener("resize", changed)
);

export const useWindowSize = () =>
  useSyncExternalStore(onResize, () => (wide.matches ? "wide" : phone.matches ? "phone" : "narrow"));

export const useLayout = create<Layout>(() => ({
  side: null,
  lastSide: "activity",
  properties: false,
  dock: 0,
  dialog: null,
}));

export function showSide(side: Side | null): void {
  useLayout.setState(({ lastSide, properties }) => ({
    side,
    lastSide: side ?? lastSide,
    properties: properties && (wide.matches || !side),
  }));
}

export const toggleSide = (side: Side) => showSide(useLayout.getState().side === side ? null : side);
export const showDialog = (dialog: Layout["dialog"]) => useLayout.setState({ dialog });

export function toggleProperties(): void {
  useLayout.setState(({ properties, side }) => ({ properties: !properties, side: wide.matches ? side : null }));
}

/** Open the panels that suit this screen and person, and keep the stage told how much of it they cover. */
export function startLayout(editor: Editor): void {
  const report = () => {
    const { side, properties, dock } = useLayout.getState();
    const [left, right] = phone.matches ? [0, 0] : [dock + (properties ? PROPERTIES : 0), side ? SIDEBAR : 0];
    const bottom = phone.matches && (properties || side || dock) ? innerHeight * SHEET_SHARE + SHEET_BOTTOM : 0;
    editor.set({ covered: { left, right, bottom } });
    // A sheet would otherwise cover the very thing that it changes.
    if (bottom && properties) reveal(editor, editor.state.selection);
  };
  const suit = () => {
    const isOpen = wide.matches && editor.canEdit;
    const lastSide = editor.canEdit ? useLayout.getState().lastSide : "comments";
    useLayout.setState({ side: isOpen ? lastSide : null, lastSide, properties: isOpen });
  };
  useLayout.subscribe(report);
  phone.addEventListener("change", report);
  wide.addEventListener("change", suit);
  suit();
}
