import { useMemo } from "react";
import { OUTLINES } from "../../generated/model";
import { polyline } from "../../kinds/marks";
import { type Placed, courseOf, onPage } from "../../model/geometry";
import { transformed } from "../../model/lifting";
import { PORTS } from "../../model/paths";
import type { Element } from "../../model/records";
import type { Guide } from "../../model/snapping";
import { frameOf } from "../../model/transforms";
import { type Camera, toScreen } from "../camera";
import { useEditor, useEditorState } from "../context";
import { Handles } from "./Handles";

const MAX_OUTLINES = 300;

/** The selected elements as they now look, and the frame around them. */
export function useSelection(): { selected: Element[]; frame: Placed | undefined; isLocked: boolean } {
  const { sheet } = useEditor();
  const { selection, elements, live, lifted } = useEditorState((state) => state);
  // While they are lifted, the frame is not measured again but moved.
  const gestures = lifted ? undefined : live;
  const found = useMemo(() => {
    const ids = elements.length || gestures?.size ? selection : [];
    const selected = ids.map((id) => gestures?.get(id) ?? sheet.atRest(id)).filter((element) => !!element);
    const isLocked = selected.some(({ locked }) => locked);
    return { selected, isLocked, frame: selected.length ? frameOf(selected) : undefined };
  }, [sheet, selection, elements, gestures]);
  if (!lifted || !found.frame) return found;
  // A few containers may have brought the rest along.
  const selected = selection.length > MAX_OUTLINES ? found.selected : found.selected.map((one) => sheet.get(one.id)!);
  return { ...found, selected, frame: transformed(found.frame, lifted.matrix) };
}

/** The selection, its handles and the guides. They are drawn in screen pixels, so they keep their size at any zoom. */
export function Overlay() {
  const editor = useEditor();
  const { camera, editing, marquee, marked, guides, tool, preview, lifted } = useEditorState((state) => state);
  const { selected, frame, isLocked } = useSelection();
  const outlines = (elements: Element[]) =>
    elements.length > MAX_OUTLINES ? "" : elements.map((element) => outline(element, camera)).join("");
  const pointedOut = marked?.ids.slice(0, MAX_OUTLINES).flatMap((id) => editor.element(id) ?? []) ?? [];
  const hasHandles =
    frame &&
    editor.canEdit &&
    !editor.isFrozen &&
    tool === "select" &&
    !isLocked &&
    !editing &&
    !marquee &&
    !lifted &&
    !(preview.size > 1);
  if (!frame && !marked && !marquee && !guides.length) return null;
  return (
    <svg className="overlay" aria-hidden>
      {marked && <path className={`marked ${marked.tone}`} d={outlines(pointedOut)} />}
      {marked?.tone === "target" &&
        pointedOut
          .flatMap((target) => PORTS.map((port) => toScreen(camera, onPage(target, port))))
          .map(([cx, cy], index) => <circle key={index} className="port" cx={cx} cy={cy} r={3.5} />)}
      <path
        className="selection"
        data-locked={isLocked}
        d={editing && selected[0]?.kind === "arrow" ? "" : outlines(selected)}
      />
      {frame && selected.length > 1 && <path className="frame" d={boxOutline(frame, camera)} />}
      {marquee && <path className="marquee" d={boxOutline({ ...marquee, rotation: 0 }, camera)} />}
      {guides.length > 0 && <path className="guides" d={guides.map((guide) => guideLine(guide, camera)).join("")} />}
      {hasHandles && <Handles selected={selected} frame={frame} camera={camera} />}
    </svg>
  );
}

const boxOutline = (box: Placed, camera: Camera) =>
  `${polyline(OUTLINES.rectangle.map((corner) => toScreen(camera, onPage(box, corner))))}Z`;

/** An SVG path around an element, in screen pixels. */
export const outline = (element: Element, camera: Camera) =>
  element.kind === "arrow" || element.kind === "line"
    ? polyline(courseOf(element).map((point) => toScreen(camera, point)))
    : boxOutline(element, camera);

function guideLine({ from, to, gap }: Guide, camera: Camera): string {
  const ends = [toScreen(camera, from), toScreen(camera, to)];
  const tick = !gap ? "m-3 -3l6 6m0 -6l-6 6" : from[1] === to[1] ? "m0 -5v10" : "m-5 0h10";
  return polyline(ends) + ends.map((end) => polyline([end]) + tick).join("");
}
