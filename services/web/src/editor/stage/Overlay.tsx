import { useMemo } from "react";
import { OUTLINES } from "../../generated/model";
import { polyline } from "../../kinds/marks";
import { type Placed, courseOf, onPage } from "../../model/geometry";
import { PORTS } from "../../model/paths";
import type { Element } from "../../model/records";
import type { Guide } from "../../model/snapping";
import { frameOf } from "../../model/transforms";
import { type Camera, toScreen } from "../camera";
import { useEditor, useEditorState } from "../context";
import { Handles } from "./Handles";

const MAX_OUTLINES = 300;

/** The selected elements as they now look, and the frame around them. */
export function useSelection(): { selected: Element[]; frame: Placed | undefined } {
  const editor = useEditor();
  const [selection, elements, live] = [
    useEditorState((state) => state.selection),
    useEditorState((state) => state.elements),
    useEditorState((state) => state.live),
  ];
  return useMemo(() => {
    const selected = elements.length || live.size ? selection.flatMap((id) => editor.element(id) ?? []) : [];
    return { selected, frame: selected.length ? frameOf(selected) : undefined };
  }, [editor, selection, elements, live]);
}

/** The selection, its handles and the guides. They are drawn in screen pixels, so they keep their size at any zoom. */
export function Overlay() {
  const editor = useEditor();
  const { camera, editing, marquee, marked, guides, tool, preview } = useEditorState((state) => state);
  const { selected, frame } = useSelection();
  const outlines = (elements: Element[]) =>
    elements.length > MAX_OUTLINES ? "" : elements.map((element) => outline(element, camera)).join("");
  const pointedOut = marked?.ids.slice(0, MAX_OUTLINES).flatMap((id) => editor.element(id) ?? []) ?? [];
  const isLocked = selected.some(({ locked }) => locked);
  const hasHandles =
    frame &&
    editor.canEdit &&
    !editor.isFrozen &&
    tool === "select" &&
    !isLocked &&
    !editing &&
    !marquee &&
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
