import { useMemo } from "react";
import { toScreen } from "../../editor/camera";
import { useEditor, useEditorState } from "../../editor/context";
import { outline } from "../../editor/stage/Overlay";
import { type Box, bounds, union } from "../../model/geometry";
import type { Difference } from "./api";

const [MARGIN, LETTER, LINE, MOST_MARKS] = [4, 6, 20, 500];

/** Points out what a revision touched or, in a comparison, what differs. */
export function Marks({ touched, differences }: { touched: string[]; differences?: Difference[] }) {
  const editor = useEditor();
  const { camera, page, selection, elements } = useEditorState((state) => state);
  const shown = useMemo(() => {
    const ids = new Set(touched);
    return elements.filter(({ id }) => ids.has(id));
  }, [touched, elements]);
  // Too many to mark singly get one frame.
  const around = useMemo(() => shown.length > MOST_MARKS && union(shown.map(bounds)), [shown]);

  function framed(id: string, change: string, box: Box, title = "") {
    const [x, y] = toScreen(camera, [box.x + box.width / 2, box.y + box.height / 2]);
    const width = box.width * camera.zoom + 2 * MARGIN;
    const isTitled = title !== "" && width > title.length * LETTER;
    const height = Math.max(box.height * camera.zoom + 2 * MARGIN, isTitled ? LINE : 0);
    return (
      <g key={`${change} ${id}`}>
        <rect data-change={change} data-id={id} {...{ x: x - width / 2, y: y - height / 2, width, height, rx: 6 }} />
        {isTitled && <text {...{ x, y }}>{title}</text>}
      </g>
    );
  }

  /** A box around an arrow would strike its label through, or take in what it only passes. */
  function marked(id: string, change: string) {
    const element = editor.element(id);
    if (element?.kind !== "arrow" && element?.kind !== "line") return element && framed(id, change, bounds(element));
    return <path key={`${change} ${id}`} data-change={change} data-id={id} d={outline(element, camera)} />;
  }

  return (
    <svg className="past-marks" aria-hidden>
      {differences?.map(({ id, change, box, title, kind, ...at }) => {
        if (!box || at.page !== page) return null;
        if (change === "removed") return framed(id, change, box, title);
        return (kind && marked(id, change)) || framed(id, change, box);
      }) ?? (around ? framed("", "touched", around) : shown.map(({ id }) => marked(id, "touched")))}
      {selection.map((id) => marked(id, "selected"))}
    </svg>
  );
}
