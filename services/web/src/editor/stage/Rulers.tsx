import { useShallow } from "zustand/react/shallow";
import { bounds } from "../../model/geometry";
import { GRID } from "../../model/snapping";
import { nearView } from "../camera";
import { useEditorState } from "../context";
import { usePreferences } from "../preferences";
import { useSelection } from "./Overlay";

const THICKNESS = 20;

export const Grid = () => usePreferences((state) => state.grid) && <Dots />;
export const Rulers = () => usePreferences((state) => state.rulers) && <Scales />;

function Dots() {
  const { x, y, width, height } = useEditorState(useShallow((state) => nearView(state.camera)));
  const zoom = useEditorState((state) => state.camera.zoom);
  const step = GRID * 5 ** Math.max(0, Math.ceil(Math.log(10 / (GRID * zoom)) / Math.log(5)));
  // A pattern is as coarse as its tile, so the dots are strokes: each row is one dotted line.
  const [left, top] = [Math.floor(x / step) * step, Math.floor(y / step) * step];
  const rows = Array.from(
    { length: Math.ceil(height / step) + 1 },
    (_, row) => `M${left} ${top + row * step}h${width + step}`,
  );
  return (
    <svg className="drawing grid-dots" aria-hidden>
      <path d={rows.join("")} strokeWidth={2 / zoom} strokeDasharray={`0 ${step}`} />
    </svg>
  );
}

function Scales() {
  const camera = useEditorState((state) => state.camera);
  const { frame } = useSelection();
  const box = frame && bounds(frame);
  return (
    <svg className="rulers" aria-hidden>
      <Scale origin={camera.x} zoom={camera.zoom} length={innerWidth} span={box && [box.x, box.width]} />
      <Scale origin={camera.y} zoom={camera.zoom} length={innerHeight} span={box && [box.y, box.height]} isUpright />
      <rect className="strip" width={THICKNESS} height={THICKNESS} />
    </svg>
  );
}

interface ScaleProps {
  origin: number;
  zoom: number;
  length: number;
  span: [number, number] | undefined;
  isUpright?: boolean;
}

function Scale({ origin, zoom, length, span, isUpright }: ScaleProps) {
  const power = 10 ** Math.floor(Math.log10(70 / zoom));
  const step = power * [1, 2, 5, 10].find((times) => power * times * zoom >= 70)!;
  const first = Math.floor(origin / step);
  const numbers = Array.from({ length: Math.ceil(length / zoom / step) + 1 }, (_, index) => (first + index) * step);
  const at = (value: number) => Math.round((value - origin) * zoom) + 0.5;
  const ticks = numbers.flatMap((value) =>
    [0, 1, 2, 3, 4].map((part) => `M${at(value + (part * step) / 5)} ${THICKNESS}v${part ? -3 : -7}`),
  );
  return (
    <g transform={isUpright ? "matrix(0 1 1 0 0 0)" : undefined}>
      <rect className="strip" width={length} height={THICKNESS} />
      {span && <rect className="span" x={at(span[0])} width={span[1] * zoom} height={THICKNESS} />}
      <path d={ticks.join("")} />
      {numbers.map((value) => (
        <text key={value} y={10} transform={`translate(${at(value)}) scale(${isUpright ? -1 : 1} 1)`}>
          {value}
        </text>
      ))}
    </g>
  );
}
