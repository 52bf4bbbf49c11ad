import type { CSSProperties, ReactNode } from "react";
import { LINE_HEIGHT, type TextFields } from "../generated/model";
import { fontStack, printable } from "../ui/fonts";

type Lettered = Pick<TextFields, "text" | "color" | "fontSize" | "fontFamily" | "bold">;

interface Props {
  element: Lettered;
  style: CSSProperties;
  /** The input to lay over the text while it is being edited. */
  editor: ReactNode;
}

export function Label({ element, style, editor }: Props) {
  if (!element.text && !editor) return null;
  const font: CSSProperties = {
    color: element.color,
    fontFamily: fontStack(element.fontFamily, element.text),
    fontSize: element.fontSize,
    fontWeight: element.bold ? 700 : 400,
    lineHeight: LINE_HEIGHT,
    unicodeBidi: "plaintext",
  };
  // The closing newline gives an empty last line its height.
  return (
    <div className="label" style={{ ...font, ...style }}>
      <span className={editor ? "unseen" : undefined}>{`${printable(element.text)}\n`}</span>
      {editor}
    </div>
  );
}
