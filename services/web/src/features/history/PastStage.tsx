import { type PointerEvent, useEffect, useRef } from "react";
import { Slot } from "../../editor/Slot";
import { panned, toPage, wheeled, zoomed } from "../../editor/camera";
import { useEditor } from "../../editor/context";
import { elementAt } from "../../editor/picking";
import { Boards } from "../../editor/stage/Boards";
import { Elements } from "../../editor/stage/Elements";
import { World } from "../../editor/stage/World";
import type { Point } from "../../model/records";
import { Marks } from "./Marks";
import type { Difference } from "./api";

const CLICK_PIXELS = 4;

/** The drawing, which pans and zooms. A click selects, to ask who made something. */
export function PastStage({ touched, differences }: { touched: string[]; differences?: Difference[] }) {
  const editor = useEditor();
  const stage = useRef<HTMLDivElement>(null);
  const pointers = useRef(new Map<number, Point>());
  const travelled = useRef(0);

  useEffect(() => {
    // React's own wheel listener is passive, and could not keep a pinch from zooming the whole page.
    const turned = (event: WheelEvent) => {
      event.preventDefault();
      editor.set({ camera: wheeled(editor.state.camera, event) });
    };
    const element = stage.current!;
    element.addEventListener("wheel", turned, { passive: false });
    return () => element.removeEventListener("wheel", turned);
  }, [editor]);

  function pressed(event: PointerEvent) {
    event.currentTarget.setPointerCapture(event.pointerId);
    pointers.current.set(event.pointerId, [event.clientX, event.clientY]);
    travelled.current = 0;
  }

  function moved({ pointerId, clientX, clientY }: PointerEvent) {
    const last = pointers.current.get(pointerId);
    if (!last) return;
    const other = [...pointers.current].find(([id]) => id !== pointerId)?.[1];
    const from = (point: Point) => Math.hypot(clientX - point[0], clientY - point[1]);
    pointers.current.set(pointerId, [clientX, clientY]);
    travelled.current += from(last);
    const { camera } = editor.state;
    editor.set({
      camera: other
        ? zoomed(camera, from(other) / (Math.hypot(last[0] - other[0], last[1] - other[1]) || 1), other)
        : panned(camera, last[0] - clientX, last[1] - clientY),
    });
  }

  function released({ pointerId, clientX, clientY, type }: PointerEvent) {
    if (!pointers.current.delete(pointerId) || type !== "pointerup" || travelled.current > CLICK_PIXELS) return;
    const found = elementAt(editor, toPage(editor.state.camera, [clientX, clientY]), true);
    editor.set({ selection: found ? [found.id] : [] });
  }

  return (
    <div
      ref={stage}
      className="past-stage"
      onPointerDown={pressed}
      onPointerMove={moved}
      onPointerUp={released}
      onPointerCancel={released}
    >
      {/* Inert, so that a form from the past cannot be sent. */}
      <World inert>
        <Boards />
        <Slot name="Under" />
        <Elements />
      </World>
      <Marks touched={touched} differences={differences} />
    </div>
  );
}
