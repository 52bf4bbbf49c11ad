import type { CSSProperties, ReactNode } from "react";
import type { TextFields } from "../generated/model";
import { fontStack, printable, weightOf } from "../ui/fonts";

type Styles = "bold" | "fontWeight" | "italic" | "underline" | "lineHeight" | "letterSpacing" | "justify";
type Lettered = Pick<TextFields, "text" | "color" | "fontSize" | "fontFamily" | Styles>;

/** The server fakes no bold, and draws an underline at the same place. */
export const textStyle = (element: Pick<Lettered, "fontSize" | Styles>): CSSProperties => ({
  fontSize: element.fontSize,
  fontWeight: weightOf(element),
  fontStyle: element.italic ? "italic" : undefined,
  fontSynthesis: "style",
  lineHeight: element.lineHeight,
  letterSpacing: element.letterSpacing || undefined,
  ...(element.underline && {
    textDecoration: "underline 0.0625em",
    textUnderlineOffset: "0.125em",
    textDecorationSkipInk: "none",
  }),
});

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
    ...textStyle(element),
    unicodeBidi: "plaintext",
  };
  const justified = element.justify && ({ textAlign: "justify", textAlignLast: style.textAlign } as CSSProperties);
  // The closing newline gives an empty last line its height.
  return (
    <div className="label" style={{ ...font, ...style, ...justified }}>
      <span className={editor ? "unseen" : undefined}>{`${printable(element.text)}\n`}</span>
      {editor}
    </div>
  );
}
