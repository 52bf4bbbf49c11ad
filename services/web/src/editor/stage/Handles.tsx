import { polyline } from "../../kinds/marks";
import { wholeOf } from "../../model/cropping";
import { type Placed, distance, onPage, plus, rotated } from "../../model/geometry";
import { type Bendable, jointsOf, middlesOf } from "../../model/paths";
import type { Element, Point } from "../../model/records";
import { imageUrl } from "../Uploads";
import { type Camera, toScreen } from "../camera";
import { useEditor, useEditorState } from "../context";

const CORNERS: Point[] = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 1],
];
const CURSORS = ["ew-resize", "nwse-resize", "ns-resize", "nesw-resize"];
/** Their height follows from what they hold. */
const WIDTH_ONLY = ["text", "table"];
/** A line with more points is resized as a whole. */
const MOST_JOINTS = 24;
const REACH = matchMedia("(pointer: coarse)").matches ? 14 : 8;

export function Handles({ selected, frame, camera }: { selected: Element[]; frame: Placed; camera: Camera }) {
  const isCropping = useEditorState((state) => state.cropping !== null);
  const only = selected.length === 1 ? selected[0] : undefined;
  if (only?.kind === "arrow" || (only?.kind === "line" && only.points.length <= MOST_JOINTS))
    return <Joints element={only} camera={camera} />;

  const at = (unit: Point) => toScreen(camera, onPage(frame, unit));
  const cursorAt = ([u, v]: Point) =>
    CURSORS.at(Math.round(((Math.atan2(v - 0.5, u - 0.5) * 180) / Math.PI + frame.rotation) / 45) % 4);
  // On something small, handles that reached inward would leave nothing to drag it by.
  const outward = Math.min(frame.width, frame.height) * camera.zoom < 4 * REACH ? REACH / 2 : 0;
  const pushed = (point: Point, [u, v]: Point, by: number) =>
    plus(point, rotated([(2 * u - 1) * by, (2 * v - 1) * by], [0, 0], frame.rotation));
  const knob = pushed(at([0.5, 0]), [0.5, 0], 14 + REACH);
  return (
    <g data-cropping={isCropping}>
      {CORNERS.map((corner, index) => {
        const next = CORNERS[(index + 1) % 4]!;
        const side: Point = [(corner[0] + next[0]) / 2, (corner[1] + next[1]) / 2];
        const ends = [corner, next].map((end) => pushed(at(end), side, outward));
        if (side[0] === 0.5 && only && WIDTH_ONLY.includes(only.kind)) return null;
        return (
          <path
            key={index}
            className="edge"
            data-handle={`${side}`}
            d={polyline(ends)}
            strokeWidth={REACH}
            cursor={cursorAt(side)}
          />
        );
      })}
      {CORNERS.map((corner) => {
        const [[x, y], [cx, cy]] = [at(corner), pushed(at(corner), corner, outward)];
        return (
          <g key={`${corner}`} data-handle={`${corner}`} cursor={cursorAt(corner)}>
            <circle className="reach" cx={cx} cy={cy} r={REACH} />
            <rect
              className="handle"
              x={x - 4}
              y={y - 4}
              width={8}
              height={8}
              rx={2}
              transform={`rotate(${frame.rotation} ${x} ${y})`}
            />
          </g>
        );
      })}
      {!isCropping && <Knob handle="rotate" at={knob} radius={4} cursor="grab" />}
    </g>
  );
}

function Joints({ element, camera }: { element: Bendable; camera: Camera }) {
  const isDragged = useEditorState((state) => state.preview.size > 0);
  const joints = jointsOf(element).map((joint) => toScreen(camera, joint));
  const middles =
    isDragged || joints.length > MOST_JOINTS ? [] : middlesOf(element).map((middle) => toScreen(camera, middle));
  const nameOf = (index: number) => (index === 0 ? "from" : index === joints.length - 1 ? "to" : `bend ${index}`);
  return (
    <>
      {middles.map(
        (at, index) =>
          distance(at, joints[index]!) > 2.5 * REACH && (
            <Knob key={index} handle={`middle ${index + 1}`} at={at} radius={3.5} cursor="pointer" />
          ),
      )}
      {joints.map((at, index) => (
        <Knob key={index} handle={nameOf(index)} at={at} radius={5} cursor="pointer" />
      ))}
    </>
  );
}

const Knob = ({
  handle,
  at: [cx, cy],
  radius,
  cursor,
}: {
  handle: string;
  at: Point;
  radius: number;
  cursor: string;
}) => (
  <g data-handle={handle} cursor={cursor}>
    <circle className="reach" cx={cx} cy={cy} r={REACH} />
    <circle className="handle" cx={cx} cy={cy} r={radius} />
  </g>
);

/** While an image is cropped, what is cut away shows faintly. */
export function CropGhost() {
  const editor = useEditor();
  const image = useEditorState(({ cropping }) => editor.element(cropping ?? ""));
  if (image?.kind !== "image") return null;
  const { x, y, width, height, rotation } = wholeOf(image);
  const style = {
    width,
    height,
    transform: `translate(${x}px, ${y}px) rotate(${rotation}deg) scale(${image.flipX ? -1 : 1}, ${image.flipY ? -1 : 1})`,
  };
  return (
    <img className="crop-ghost" style={style} src={imageUrl(editor.canvasId, image.src)} alt="" draggable={false} />
  );
}
