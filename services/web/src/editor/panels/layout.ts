import { create } from "zustand";
import type { Box } from "../../model/geometry";

export type Side = "activity" | "comments" | "layers";

interface Layout {
  /** What the sidebar shows. */
  side: Side | null;
  properties: boolean;
  dialog: "export" | "share" | null;
}

/** The sizes in panels.css. */
const [PROPERTIES, SIDEBAR, BAR, MARGIN] = [252, 312, 60, 24];

/** There is room for both panels and a drawing between them. Otherwise one shows at a time. */
const isWide = () => innerWidth >= 1000;
const isPhone = () => innerWidth < 640;

export const useLayout = create<Layout>(() => ({
  side: isWide() ? "activity" : null,
  properties: isWide(),
  dialog: null,
}));

export const showSide = (side: Side | null) => useLayout.setState(isWide() ? { side } : { side, properties: false });
export const toggleSide = (side: Side) => showSide(useLayout.getState().side === side ? null : side);
export const showDialog = (dialog: Layout["dialog"]) => useLayout.setState({ dialog });

export function toggleProperties(): void {
  useLayout.setState(({ properties, side }) => ({ properties: !properties, side: isWide() ? side : null }));
}

/** The part of the screen that no panel covers, less a margin. */
export function freeScreen(canEdit: boolean): Box {
  const { side, properties } = useLayout.getState();
  const hasSide = side === "layers" || (side !== null && canEdit);
  const left = MARGIN + (properties && canEdit && !isPhone() ? PROPERTIES : 0);
  const right = MARGIN + (hasSide && !isPhone() ? SIDEBAR : 0);
  const top = BAR + MARGIN;
  return { x: left, y: top, width: innerWidth - left - right, height: innerHeight - 2 * top };
}
