import { memo } from "react";
import { imageUrl } from "../../editor/Uploads";
import { DEFAULTS } from "../../generated/model";
import { EFFECT_FIELDS } from "../../model/effects";
import type { Fields } from "../../model/records";
import { svgUrl } from "../../ui/urls";
import { SourcePanel } from "../SourcePanel";
import type { ViewProps } from "../view";
import type { Drawing } from "./drawings";
import { useDrawing } from "./useDrawing";
import "./drawn.css";

type DrawnKind = "code" | "drawing" | "icon" | "phone" | "qr" | "window";

/** What the drawing does not depend on. The stage places an element and gives it its effects. */
const UNDRAWN = new Set<string>([
  ...EFFECT_FIELDS,
  ..."page x y rotation z name opacity hidden locked groups link removed start duration track".split(" "),
]);

function subjectOf(element: Fields & { kind: DrawnKind }): Fields {
  const defaults: Fields = { ...DEFAULTS[element.kind] };
  const isSet = (name: string) => name in defaults && !UNDRAWN.has(name) && `${element[name]}` !== `${defaults[name]}`;
  return Object.fromEntries(Object.entries(element).filter(([name]) => name === "kind" || isSet(name)));
}

/** An element that only the server knows how to draw. */
export function Drawn({ element, canvasId, editor: input }: ViewProps<DrawnKind>) {
  const { drawing, isOffline } = useDrawing(subjectOf({ ...element }));
  return (
    <>
      <div className="drawn" role="img" aria-label={element.name || element.kind} data-waiting={!drawing}>
        {drawing ? <Parts drawing={drawing} canvasId={canvasId} /> : isOffline && <pre>{element.text}</pre>}
      </div>
      {input && <SourcePanel element={element}>{input}</SourcePanel>}
    </>
  );
}

export const Parts = memo(function Parts({ drawing, canvasId }: { drawing: Drawing; canvasId: string }) {
  return drawing.parts.map((part, index) => {
    const [left, top, width, height] = part.box.map((share) => `${share * 100}%`);
    const fitted = "src" in part && {
      objectFit: "cover" as const,
      objectPosition: part.focus.map((share) => `${share * 100}%`).join(" "),
      borderRadius: part.corners.map((radius) => `${radius}px`).join(" "),
    };
    const url = "src" in part ? imageUrl(canvasId, part.src) : svgUrl(part.svg);
    // oxlint-disable-next-line no-array-index-key -- the parts have no other identity
    return <img key={index} src={url} style={{ left, top, width, height, ...fitted }} alt="" draggable={false} />;
  });
});
