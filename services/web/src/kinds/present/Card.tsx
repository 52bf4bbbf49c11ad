import { memo } from "react";
import { toast } from "sonner";
import { messageOf } from "../../api/http";
import { set } from "../../editor/actions";
import { useEditor, useEditorState } from "../../editor/context";
import { DEFAULTS } from "../../generated/model";
import { fontStack } from "../../ui/fonts";
import { shapeMarks } from "../Shape";
import { Drawing as Frame, paint } from "../marks";
import { FormControls } from "./FormControls";
import type { Component } from "./components";
import { type Drawing, type Spot, type Words, useDrawing } from "./drawings";
import { placeOf } from "./spots";
import { submit } from "./submitting";
import "./card.css";

const ANCHORS = { left: "start", center: "middle", right: "end" } as const;

/** A presented component: the server's marks, under the controls that its spots call for. */
export function Card({ element }: { element: Component }) {
  const { drawing, isOffline } = useDrawing(element);
  const { width, height, fill, stroke, strokeWidth, strokeStyle, radius } = element;
  const frame = shapeMarks({ ...DEFAULTS.shape, width, height, fill, stroke, strokeWidth, strokeStyle, radius });
  // With a drawing tool in hand, the pointer goes through its controls.
  const isPointing = useEditorState((state) => state.tool === "select" || state.tool === "hand");
  return (
    <>
      <Frame marks={frame} />
      <div className="present-card" data-pointing={isPointing} role="group" aria-label={element.name || element.kind}>
        {drawing && <Marks drawing={drawing} />}
        {!drawing && isOffline && <p className="present-note">It will be drawn when the server can be reached.</p>}
        {drawing?.spots.map((spot, index) => (
          <Hotspot key={index} spot={spot} element={element} />
        ))}
        {drawing && element.kind === "form" && <FormControls form={element} spots={drawing.spots} />}
      </div>
    </>
  );
}

const Marks = memo(({ drawing }: { drawing: Drawing }) => (
  <svg className="drawing">
    {drawing.marks.map((mark, index) =>
      "d" in mark ? (
        <path key={index} {...mark} fill={paint(mark.fill)} stroke={paint(mark.stroke)} />
      ) : (
        <Lines key={index} words={mark} />
      ),
    )}
  </svg>
));

function Lines({ words: { lines, x, y, pitch, align, color, font } }: { words: Words }) {
  const [family, fontSize, fontWeight, italic] = font;
  const fontStyle = italic ? "italic" : "normal";
  const style = { fontFamily: fontStack(family, lines.join("")), fontSize, fontWeight, fontStyle };
  return lines.map((line, index) => (
    <text key={index} x={x} y={y + index * pitch} fill={color} textAnchor={ANCHORS[align]} style={style}>
      {line}
    </text>
  ));
}

function Hotspot({ spot, element }: { spot: Spot; element: Component }) {
  const editor = useEditor();
  const { role, value } = spot;
  const own = { "data-own-input": true, className: "present-spot", style: placeOf(spot) };
  if (role === "tip") return <span className="present-tip" style={placeOf(spot)} data-tip={value} aria-hidden />;
  if (role === "link")
    return <a {...own} href={value} title={value} aria-label={value} target="_blank" rel="noopener noreferrer" />;
  if (element.kind !== "views" || !editor.canEdit) return null;
  if (role === "view") {
    const title = element.activeViews.find(({ view_id }) => view_id === value)?.title;
    const choose = () => editor.commit([set(element.id, { currentView: value })]);
    return <button {...own} type="button" aria-label={title} onClick={choose} />;
  }
  const label = element.canvasGuidance?.controls?.find(({ action }) => action === value)?.label;
  const press = () =>
    submit(editor, element.id, { action: value }).then(
      () => toast(`Sent: ${label}`),
      (error) => toast.error(messageOf(error)),
    );
  return <button {...own} type="button" aria-label={label} onClick={press} />;
}
