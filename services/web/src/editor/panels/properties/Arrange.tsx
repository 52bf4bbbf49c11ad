import { useEditorState } from "../../context";
import { CommandButton } from "../CommandButton";

const ALIGNING = [
  ...["left", "center", "right", "top", "middle", "bottom"].map((side) => `align.${side}`),
  "distribute.horizontal",
  "distribute.vertical",
];
const ORDERING = [
  "order.back",
  "order.backward",
  "order.forward",
  "order.front",
  "group",
  "ungroup",
  "duplicate",
  "remove",
];

export function Arrange() {
  const isMany = useEditorState((state) => state.selection).length > 1;
  return (
    <div className="arrange" role="group" aria-label="Arrange">
      {[...(isMany ? ALIGNING : []), ...ORDERING].map((id) => (
        <CommandButton key={id} id={id} />
      ))}
    </div>
  );
}
