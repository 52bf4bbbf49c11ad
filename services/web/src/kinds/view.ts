import type { ComponentType, ReactNode } from "react";
import type { KindName } from "../generated/model";
import type { Filled } from "../model/records";

export interface ViewProps<Name extends KindName> {
  element: Filled<Name>;
  canvasId: string;
  /** Set while the element's text is being edited. */
  editor: ReactNode;
}

export type Views = { [Name in KindName]: { View: ComponentType<ViewProps<Name>>; hasLabel: boolean } };
