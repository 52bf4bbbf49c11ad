import { useSyncExternalStore } from "react";
import { ARROW, type ArrowFields, SKETCH } from "../generated/model";
import { grown, localPoints } from "../model/geometry";
import { arrowLabelWidth, labelOf, labelPoint } from "../model/lettering";
import type { Filled } from "../model/records";
import { Label } from "./Label";
import { headMarks } from "./heads";
import { Drawing, type Mark, stroked, trace } from "./marks";
import { handOf, isSketched, sketchedLine } from "./sketch";
import type { ViewProps } from "./view";

export function Arrow({ element, editor }: ViewProps<"arrow">) {
  const [left, top] = labelPoint(element);
  const hasGap = isSketched(element) && !editor && Boolean(element.text);
  const plate = {
    position: "absolute",
    left,
    top,
    translate: "-50% -50%",
    width: "max-content",
    minWidth: editor ? 24 : undefined,
    maxWidth: arrowLabelWidth(element),
    textAlign: "center",
    ...(!hasGap && { background: "var(--paper)", boxShadow: `0 0 0 ${ARROW.labelPadding}px var(--paper)` }),
  } as const;
  return (
    <>
      {hasGap ? <BrokenOff arrow={element} /> : <Drawing marks={arrowMarks(element)} />}
      <Label element={element} editor={editor} style={plate} />
    </>
  );
}

export function arrowMarks(arrow: ArrowFields): Mark[] {
  const points = localPoints(arrow);
  const hand = isSketched(arrow) ? handOf({ ...arrow, fill: "none" }, arrow.path === "curved") : undefined;
  const [first, start] = headMarks(arrow, arrow.startHead, points, hand);
  const [last, end] = headMarks(arrow, arrow.endHead, points.toReversed(), hand);
  const course = [start, ...points.slice(1, -1), end];
  const shaft = hand ? sketchedLine(arrow.path, course, hand) : [stroked(arrow, trace(arrow.path, course))];
  return [...shaft, ...first, ...last];
}

function onFontsLoaded(notify: () => void): () => void {
  document.fonts.addEventListener("loadingdone", notify);
  return () => document.fonts.removeEventListener("loadingdone", notify);
}

/** A hand-drawn arrow breaks off around its label, so that what lies behind them shows. */
function BrokenOff({ arrow }: { arrow: Filled<"arrow"> }) {
  const clip = useSyncExternalStore(onFontsLoaded, () => {
    const { x, y, width, height } = grown(labelOf(arrow), SKETCH.labelGap);
    const far = SKETCH.largest * 2;
    return `path(evenodd, "M${-far} ${-far}H${far}V${far}H${-far}ZM${x} ${y}h${width}v${height}h${-width}Z") view-box`;
  });
  return <Drawing marks={arrowMarks(arrow)} clip={clip} />;
}
