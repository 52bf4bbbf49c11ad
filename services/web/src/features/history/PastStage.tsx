import { type CSSProperties, type PointerEvent, useEffect, useRef } from "react";
import { Slot } from "../../editor/Slot";
import { panned, toPage, toScreen, zoomed } from "../../editor/camera";
import { useEditor, useEditorState } from "../../editor/context";
import { elementAt } from "../../editor/picking";
import { Boards } from "../../editor/stage/Boards";
import { Elements } from "../../editor/stage/Elements";
import { type Box, bounds } from "../../model/geometry";
import type { Point } from "../../model/records";
import type { Difference } from "./api";

const [CLICK_PIXELS, MARGIN, LETTER, MOST_MARKS] = [4, 4, 6, 500];

/** The drawing, which pans and zooms. A click selects, to ask who made something. */
export function PastStage({ touched, differences }: { touched: string[]; differences?: Difference[] }) {
  const editor = useEditor();
  const stage = useRef<HTMLDivElement>(null);
  const { background, width } = useEditorState((state) => state.settings);
  const { x, y, zoom } = useEditorState((state) => state.camera);
  const pointers = useRef(new Map<number, Point>());
  const travelled = useRef(0);

  useEffect(() => {
    // React's own wheel listener is passive, and could not keep a pinch from zooming the whole page.
    const wheeled = (event: WheelEvent) => {
      event.preventDefault();
      const [{ camera }, scale] = [editor.state, event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20];
      const factor = Math.exp(-Math.max(-25, Math.min(25, event.deltaY * scale)) / 100);
      const zooms = event.ctrlKey || event.metaKey;
      editor.set({
        camera: zooms
          ? zoomed(camera, factor, [event.clientX, event.clientY])
          : panned(camera, event.deltaX * scale, event.deltaY * scale),
      });
    };
    const element = stage.current!;
    element.addEventListener("wheel", wheeled, { passive: false });
    return () => element.removeEventListener("wheel", wheeled);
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
      style={{ "--paper": background === "none" ? "transparent" : background } as CSSProperties}
      onPointerDown={pressed}
      onPointerMove={moved}
      onPointerUp={released}
      onPointerCancel={released}
    >
      {/* Inert, so that a form from the past cannot be sent. */}
      <div className="sheet" data-endless={!width} inert>
        <div className="pan" style={{ transform: `translate(${-x * zoom}px, ${-y * zoom}px)` }}>
          <div className="world" style={{ transform: `scale(${zoom})` }}>
            <Boards />
            <Slot name="Under" />
            <Elements />
          </div>
        </div>
      </div>
      <Marks touched={touched} differences={differences} />
    </div>
  );
}

function Marks({ touched, differences }: { touched: string[]; differences?: Difference[] }) {
  const editor = useEditor();
  const { camera, page, selection } = useEditorState((state) => state);
  const around = (ids: string[], mark: string) =>
    ids.flatMap((id) => editor.element(id) ?? []).map((element) => ({ id: element.id, mark, box: bounds(element) }));
  const marks: { id: string; mark: string; box: Box; title?: string }[] = [
    ...(differences?.flatMap(({ id, change, box, ...at }) =>
      box && at.page === page ? { id, mark: change, box, title: at.title } : [],
    ) ?? around(touched.slice(0, MOST_MARKS), "touched")),
    ...around(selection, "selected"),
  ];
  return (
    <svg className="past-marks" aria-hidden>
      {marks.map(({ id, mark, box, title }) => {
        const [left, top] = toScreen(camera, [box.x, box.y]);
        const [width, height] = [box.width * camera.zoom + 2 * MARGIN, box.height * camera.zoom + 2 * MARGIN];
        return (
          <g key={`${mark} ${id}`}>
            <rect data-change={mark} data-id={id} {...{ x: left - MARGIN, y: top - MARGIN, width, height, rx: 6 }} />
            {mark === "removed" && title && width > title.length * LETTER && (
              <text x={left - MARGIN + width / 2} y={top - MARGIN + height / 2}>
                {title}
              </text>
            )}
          </g>
        );
      })}
    </svg>
  );
}
