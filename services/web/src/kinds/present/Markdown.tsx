import { SourcePanel } from "../SourcePanel";
import type { ViewProps } from "../view";
import { Card } from "./Card";

/** While its source is typed beside it, the card shows the result. */
export function Markdown({ element, editor: input }: ViewProps<"markdown">) {
  return (
    <>
      <Card element={element} />
      {input && <SourcePanel element={element}>{input}</SourcePanel>}
    </>
  );
}
