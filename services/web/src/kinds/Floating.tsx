import { type ComponentProps, useLayoutEffect, useRef } from "react";
import { createPortal } from "react-dom";
import { useEditorState } from "../editor/context";
import { bounds } from "../model/geometry";
import type { Element } from "../model/records";

const [GAP, TOP_BAR, BOTTOM_BAR] = [14, 72, 72];

interface Props extends ComponentProps<"div"> {
  element: Element;
  sides: ("above" | "below" | "left" | "right")[];
}

/** Controls for the element being edited, on the first of its sides that has room. They do not zoom or take focus. */
export function Floating({ element, sides, ...props }: Props) {
  const camera = useEditorState((state) => state.camera);
  const covered = useEditorState((state) => state.covered);
  const panel = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const { offsetWidth: width, offsetHeight: height, style } = panel.current!;
    const box = bounds(element);
    const [x, y] = [(box.x - camera.x) * camera.zoom, (box.y - camera.y) * camera.zoom];
    const wanted = {
      above: [x, y - height - GAP],
      below: [x, y + box.height * camera.zoom + GAP],
      left: [x - width - GAP, y],
      right: [x + box.width * camera.zoom + GAP, y],
    };
    const places = sides.map((side) => {
      const [left, top] = wanted[side] as [number, number];
      const at = {
        left: Math.max(GAP, Math.min(Math.max(left, covered.left + GAP), innerWidth - covered.right - width - GAP)),
        top: Math.max(TOP_BAR, Math.min(top, innerHeight - height - BOTTOM_BAR)),
      };
      return { ...at, overlap: Math.abs(side === "left" || side === "right" ? at.left - left : at.top - top) };
    });
    const { left, top } = places.reduce((best, place) => (place.overlap < best.overlap ? place : best));
    Object.assign(style, { left: `${left}px`, top: `${top}px` });
  });
  return createPortal(
    <div
      ref={panel}
      onMouseDown={(event) => event.target instanceof HTMLTextAreaElement || event.preventDefault()}
      {...props}
    />,
    document.body,
  );
}
