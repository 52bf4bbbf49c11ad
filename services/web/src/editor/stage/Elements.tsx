import { type ComponentType, memo } from "react";
import { useShallow } from "zustand/react/shallow";
import type { KindName } from "../../generated/model";
import { KINDS } from "../../kinds";
import type { ViewProps } from "../../kinds/view";
import { type Box, bounds, touches } from "../../model/geometry";
import type { Element } from "../../model/records";
import type { Camera } from "../camera";
import { useEditor, useEditorState } from "../context";
import { TextInput } from "./TextInput";

/** The elements near the screen. One renders again only when its own record changes. */
export function Elements() {
  const elements = useEditorState((state) => state.elements);
  const editing = useEditorState((state) => state.editing);
  const region = useEditorState(useShallow((state) => nearScreen(state.camera)));
  return elements
    .filter((element) => element.id === editing || touches(region, bounds(element)))
    .map((element) => <ElementView key={element.id} element={element} isEditing={element.id === editing} />);
}

/** In coarse steps, so that most frames of a pan change nothing. */
function nearScreen({ x, y, zoom }: Camera): Box {
  const step = 2 ** Math.ceil(Math.log2(256 / zoom));
  const start = (at: number) => (Math.floor(at / step) - 1) * step;
  const length = (pixels: number) => (Math.ceil(pixels / zoom / step) + 3) * step;
  return {
    x: start(x),
    y: start(y),
    width: length(Math.max(screen.width, innerWidth)),
    height: length(Math.max(screen.height, innerHeight)),
  };
}

const ElementView = memo(function ElementView({ element, isEditing }: { element: Element; isEditing: boolean }) {
  const { canvasId } = useEditor();
  const View = KINDS[element.kind].View as ComponentType<ViewProps<KindName>>;
  const { x, y, width, height, rotation, opacity } = element;
  const style = { width, height, opacity, transform: `translate(${x}px, ${y}px) rotate(${rotation}deg)` };
  return (
    <div className="element" data-id={element.id} data-kind={element.kind} style={style}>
      <View element={element} canvasId={canvasId} editor={isEditing && <TextInput element={element} />} />
    </div>
  );
});
