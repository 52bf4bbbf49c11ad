import { useMemo } from "react";
import { useEditorState } from "../editor/context";
import { contentOf } from "../model/slots";
import type { ViewProps } from "./view";
import "./slot.css";

export function Slot({ element }: ViewProps<"slot">) {
  const elements = useEditorState((state) => state.elements);
  const isFilled = useMemo(() => contentOf(element, elements) !== undefined, [element, elements]);
  return !isFilled && <div className="empty-slot">{element.name || "Slot"}</div>;
}
