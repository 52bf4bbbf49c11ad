import { Label } from "./Label";
import type { ViewProps } from "./view";

export function Text({ element, editor }: ViewProps<"text">) {
  const size = element.autoSize ? { width: "max-content", minWidth: element.width } : { width: element.width };
  const background = element.fill === "none" ? undefined : element.fill;
  return (
    <Label
      element={element}
      editor={editor}
      style={{ ...size, minHeight: element.leastHeight, background, textAlign: element.align }}
    />
  );
}
