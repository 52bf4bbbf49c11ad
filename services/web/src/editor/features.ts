import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Editor } from "./Editor";

/** A panel that the sidebar offers under More. */
export interface SidePanel {
  side: string;
  label: string;
  icon: LucideIcon;
  /** Viewers are not offered it. */
  writes?: boolean;
  Content: ComponentType;
}

/** A part of the editor that lives in a folder of its own, as the default export of features/NAME/feature.tsx. */
export interface Feature {
  /** Called once, before the editor hears of the canvas. */
  start?(editor: Editor): void;
  /** Drawn in page units, over the boards and under the elements. */
  Under?: ComponentType;
  /** Drawn in page units, over the elements. */
  Over?: ComponentType;
  /** Laid over the stage, in screen pixels. */
  Overlay?: ComponentType;
  /** Panels and dialogs, which place themselves. */
  Panels?: ComponentType;
  TopBarButtons?: ComponentType;
  MenuItems?: ComponentType;
  /** Shown in the properties panel while nothing is selected. */
  CanvasProperties?: ComponentType;
  /** Shown there under the fields of the selection. */
  SelectionProperties?: ComponentType;
  sides?: SidePanel[];
}

export const FEATURES: Feature[] = [];

export const sidePanels = (editor: Editor) =>
  FEATURES.flatMap(({ sides }) => sides ?? []).filter(({ writes }) => editor.canEdit || !writes);
