import { Bot, MousePointer2 } from "lucide-react";
import { polyline } from "../../kinds/marks";
import { bounds, union } from "../../model/geometry";
import type { Point } from "../../model/records";
import { toScreen } from "../camera";
import { useEditor, useEditorState } from "../context";
import { outline } from "../stage/Overlay";
import { useColors } from "./colors";
import { useTogether } from "./store";

const MAX_OUTLINES = 1000;

/** What others do, in screen pixels: cursors, selections, strokes in progress, and whatever has just been touched. */
export function Traces() {
  const hasOthers = useEditorState((state) => state.others.length > 0);
  const hasLights = useTogether((state) => state.lights.length + state.highlighted.length + state.agents.length > 0);
  return (hasOthers || hasLights) && <Drawn />;
}

function Drawn() {
  const editor = useEditor();
  const { camera, others, page } = useEditorState((state) => state);
  const { lights, highlighted, agents, following } = useTogether();
  const colorOf = useColors();
  const here = others.filter((other) => other.page === page).map((other) => ({ ...other, color: colorOf(other.key) }));
  // A removed element is outlined where it was.
  const found = (ids: string[]) =>
    ids
      .slice(0, MAX_OUTLINES)
      .flatMap((id) => editor.element(id) ?? editor.replica.records.elements.get(id) ?? [])
      .filter((element) => element.page === page);
  const outlines = (ids: string[]) => found(ids).reduce((path, element) => path + outline(element, camera), "");
  const at = (point: Point) => toScreen(camera, point).join("px ") + "px";
  const labelled = new Map(lights.filter(({ label }) => label).map((light) => [light.color + light.label, light]));
  return (
    <div aria-hidden>
      <svg className="traces">
        {here.map(({ client, color, selection, sketch }) => (
          <g key={client} stroke={color}>
            <path className="their-selection" d={outlines(selection.filter((id) => editor.element(id)))} />
            <path
              className="sketch"
              d={sketch.map((line) => polyline(line.map((p) => toScreen(camera, p)))).join("")}
            />
          </g>
        ))}
        {agents
          .filter(({ key }) => key === following)
          .map(({ key, view }) => (
            <path
              key={key}
              className="their-selection"
              stroke={colorOf(key, true)}
              d={outlines(view?.selection.filter((id) => editor.element(id)) ?? [])}
            />
          ))}
        {lights.map(({ serial, ids, color }) => (
          <path key={serial} className="light" style={{ stroke: color }} d={outlines(ids)} />
        ))}
        {highlighted.length > 0 && <path className="highlight" d={outlines(highlighted)} />}
      </svg>
      {[...labelled.values()].map(({ serial, ids, color, label }) => {
        const boxes = found(ids).map(bounds);
        if (!boxes.length) return null;
        const { x, y } = union(boxes);
        return (
          <span key={serial} className="name-tag agent-tag" style={{ background: color, translate: at([x, y]) }}>
            <Bot size={13} /> {label}
          </span>
        );
      })}
      {here.map(
        ({ client, cursor, color, name }) =>
          cursor && (
            <div key={client} className="cursor" style={{ translate: at(cursor) }}>
              <MousePointer2 size={18} fill={color} stroke="white" strokeWidth={1.5} />
              <span className="name-tag" style={{ background: color }}>
                {name}
              </span>
            </div>
          ),
      )}
    </div>
  );
}
