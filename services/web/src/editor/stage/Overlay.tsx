import { MousePointer2 } from "lucide-react";
import { OUTLINES } from "../../generated/model";
import { polyline } from "../../kinds/marks";
import { absolutePoints, onPage } from "../../model/geometry";
import type { Element, Point } from "../../model/records";
import { type Camera, toScreen } from "../camera";
import { useEditor, useEditorState } from "../context";

const MAX_OUTLINES = 500;
const SIDES: Point[] = [
  [0, 0.5],
  [1, 0.5],
];
const HANDLES: Point[] = [...SIDES, [0.5, 0], [0.5, 1], [0, 0], [1, 0], [1, 1], [0, 1]];
const CURSORS = ["ew-resize", "nwse-resize", "ns-resize", "nesw-resize"];

/** Selections, handles and cursors. They are drawn in screen pixels, so they keep their size at any zoom. */
export function Overlay() {
  const editor = useEditor();
  const { camera, selection, editing, marquee, marked, others, page, tool } = useEditorState((state) => state);
  const outlines = (ids: string[]) =>
    ids
      .slice(0, MAX_OUTLINES)
      .flatMap((id) => editor.element(id) ?? [])
      .map((element) => outline(element, camera))
      .join("");
  const only =
    selection.length === 1 && !editing && tool === "select" && editor.canEdit && editor.element(selection[0]!);
  const here = others.filter((other) => other.page === page);
  return (
    <>
      <svg className="overlay" aria-hidden>
        {here.map((other) => (
          <path key={other.client} d={outlines(other.selection)} stroke={other.color} />
        ))}
        {marked && <path className={`marked ${marked.tone}`} d={outlines(marked.ids)} />}
        <path className="selection" d={outlines(selection)} />
        {marquee && <path className="marquee" d={boxOutline({ ...marquee, rotation: 0 }, camera)} />}
        {only && <Handles element={only} camera={camera} />}
      </svg>
      {here.map(({ client, cursor, color, name }) => {
        const at = cursor && toScreen(camera, cursor);
        return (
          at && (
            <div key={client} className="cursor" style={{ color, translate: `${at[0]}px ${at[1]}px` }}>
              <MousePointer2 size={18} fill={color} stroke="white" strokeWidth={1.5} aria-hidden />
              <span style={{ background: color }}>{name}</span>
            </div>
          )
        );
      })}
    </>
  );
}

const boxOutline = (box: Parameters<typeof onPage>[0], camera: Camera) =>
  `${polyline(OUTLINES.rectangle.map((corner) => toScreen(camera, onPage(box, corner))))}Z`;

export const outline = (element: Element, camera: Camera) =>
  element.kind === "arrow"
    ? polyline(absolutePoints(element).map((point) => toScreen(camera, point)))
    : boxOutline(element, camera);

function Handles({ element, camera }: { element: Element; camera: Camera }) {
  if (element.kind === "arrow") {
    const points = absolutePoints(element);
    return (["from", "to"] as const).map((end) => {
      const [cx, cy] = toScreen(camera, points.at(end === "from" ? 0 : -1)!);
      return <circle key={end} className="handle" data-handle={end} cx={cx} cy={cy} r={5.5} cursor="move" />;
    });
  }
  return (element.kind === "text" ? SIDES : HANDLES).map((handle) => {
    const [x, y] = toScreen(camera, onPage(element, handle));
    const degrees = (Math.atan2(handle[1] - 0.5, handle[0] - 0.5) * 180) / Math.PI + element.rotation;
    const cursor = CURSORS.at(Math.round(degrees / 45) % 4);
    return (
      <rect
        key={`${handle}`}
        className="handle"
        data-handle={`${handle}`}
        x={x - 4.5}
        y={y - 4.5}
        width={9}
        height={9}
        rx={2}
        cursor={cursor}
      />
    );
  });
}
