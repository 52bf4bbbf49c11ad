import { type CSSProperties, type PointerEvent, memo, useEffect, useMemo, useRef, useState } from "react";
import { useEditor, useEditorState } from "../../editor/context";
import { SCHEMAS } from "../../generated/schemas";
import { type Animation, exactTime, inTime } from "../../model/animation/timeline";
import { rounded } from "../../model/geometry";
import { type Element, titleOf } from "../../model/records";
import { Clip, Tween } from "./Bars";
import { stepOf } from "./dragging";
import { titleOfAnimation } from "./edits";
import { seek, usePlayback } from "./playback";

type Row = { key: string; track: number; element?: Element; animation?: Animation; isNew?: boolean };

/** As in animation.css. Only the rows in sight are drawn. */
const ROW = 24;
const SPARE_ROWS = 4;
const TICKS = [0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600];
const TICK_PIXELS = 64;

/** Each track, with its elements from the front one down, each followed by its animations. */
function rowsOf(elements: Element[], animations: Map<string, Animation[]>, stored: (id: string) => number): Row[] {
  // An element stays in its row while it is dragged to another track, so that the rows hold still under the pointer.
  const tracks = [...Map.groupBy(elements.toReversed(), ({ id }) => stored(id))].sort(([a], [b]) => a - b);
  const rows = tracks.flatMap(([track, own]): Row[] => [
    { key: `track ${track}`, track },
    ...own.flatMap((element) => [
      { key: `element ${element.id}`, track, element },
      ...inTime(animations.get(element.id) ?? []).map((animation) => ({
        key: `animation ${animation.id}`,
        track,
        element,
        animation,
      })),
    ]),
  ]);
  const next = Math.min((tracks.at(-1)?.[0] ?? 0) + 1, SCHEMAS.shape!.track!.maximum!);
  return rows.length ? [...rows, { key: "new", track: next, isNew: true }] : [];
}

export function Tracks({ zoom }: { zoom: number }) {
  const editor = useEditor();
  const elements = usePlayback((playback) => playback.elements);
  const animations = usePlayback((playback) => playback.animations);
  const target = usePlayback(({ draft }) => Object.values(draft.elements ?? {})[0]?.track);
  const selection = useEditorState((state) => state.selection);
  const scroller = useRef<HTMLDivElement>(null);
  const [{ top, width, height }, setSight] = useState({ top: 0, width: 0, height: 0 });
  const rows = useMemo(
    () => rowsOf(elements, animations, (id) => editor.sheet.atRest(id)?.track ?? 0),
    [editor, elements, animations],
  );
  const measure = ({ scrollTop, clientWidth, clientHeight }: HTMLElement) =>
    setSight({ top: scrollTop, width: clientWidth, height: clientHeight });
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => measure(entry!.target as HTMLElement));
    observer.observe(scroller.current!);
    return () => observer.disconnect();
  }, []);
  const latest = useRef(rows);
  useEffect(() => void (latest.current = rows), [rows]);
  useEffect(() => {
    const node = scroller.current!;
    const at = latest.current.findIndex(({ element }) => element?.id === selection[0]) * ROW;
    const isInSight = at >= node.scrollTop && at + 2 * ROW <= node.scrollTop + node.clientHeight;
    if (selection.length && at >= 0 && !isInSight && !node.matches(":hover, :focus-within")) node.scrollTop = at - ROW;
  }, [selection]);

  const first = Math.max(0, Math.floor(top / ROW) - SPARE_ROWS);
  const shown = rows.slice(first, first + Math.ceil(height / ROW) + 2 * SPARE_ROWS);
  const names = width < 500 ? 112 : 168;
  const lane = Math.max(120, width - names - 20) * zoom;
  const selected = new Set(selection);
  return (
    <div ref={scroller} className="tracks" onScroll={(event) => measure(event.currentTarget)}>
      <div style={{ "--names": `${names}px`, "--lane": `${lane}px`, height: (rows.length + 1) * ROW } as CSSProperties}>
        <Ruler width={lane} />
        <div style={{ height: first * ROW }} />
        {shown.map(({ key, ...row }) => (
          <RowView
            key={key}
            {...row}
            isSelected={selected.has(row.element?.id ?? "")}
            isTarget={!row.element && row.track === target}
          />
        ))}
        {!rows.length && <p className="note">Draw something, select it, and choose Animate.</p>}
      </div>
    </div>
  );
}

const RowView = memo(function RowView(row: Omit<Row, "key"> & { isSelected: boolean; isTarget: boolean }) {
  const { track, element, animation, isNew, isSelected, isTarget } = row;
  const editor = useEditor();
  if (!element) {
    return (
      <div className="row track" data-track={track} data-target={isTarget}>
        <span className="name">{isNew ? editor.canEdit && "Drag here for a new track" : `Track ${track}`}</span>
      </div>
    );
  }
  function choose() {
    editor.set({ selection: [element!.id] });
    usePlayback.setState({ chosen: animation ? { id: animation.id } : null });
  }
  return (
    <div className="row" data-track={track} data-selected={isSelected}>
      <button className="name clipped" data-inner={Boolean(animation)} tabIndex={-1} onClick={choose}>
        {animation ? titleOfAnimation(animation) : titleOf(element)}
      </button>
      <div className="lane">
        {animation ? <Tween {...{ animation, element }} /> : <Clip {...{ element, isSelected }} />}
      </div>
    </div>
  );
});

function Ruler({ width }: { width: number }) {
  const duration = usePlayback((playback) => playback.duration);
  const step = TICKS.find((tick) => (tick / duration) * width >= TICK_PIXELS) ?? TICKS.at(-1)!;
  const ticks = Array.from({ length: Math.floor(duration / step + 1e-9) + 1 }, (_, index) => exactTime(index * step));

  function scrub({ currentTarget, clientX, pointerId }: PointerEvent<HTMLElement>) {
    if (currentTarget.hasPointerCapture(pointerId))
      seek(rounded(((clientX - currentTarget.getBoundingClientRect().x) / width) * duration));
  }

  return (
    <div className="row ruler">
      <span className="name" />
      <div
        className="lane"
        onPointerDown={(event) => (event.currentTarget.setPointerCapture(event.pointerId), scrub(event))}
        onPointerMove={scrub}
      >
        {ticks.map((tick) => (
          <span key={tick} style={{ left: (tick / duration) * width }} aria-hidden>
            {tick}s
          </span>
        ))}
        <Playhead width={width} />
      </div>
    </div>
  );
}

function Playhead({ width }: { width: number }) {
  const [time, duration] = [usePlayback((playback) => playback.time), usePlayback((playback) => playback.duration)];
  return (
    <div
      className="playhead"
      role="slider"
      tabIndex={0}
      aria-label="Playhead"
      aria-valuemin={0}
      aria-valuemax={duration}
      aria-valuenow={rounded(time)}
      style={{ translate: (time / duration) * width }}
      onKeyDown={(event) => {
        const to = { Home: 0, End: duration }[event.key] ?? time + (stepOf(event) ?? NaN);
        if (Number.isNaN(to)) return;
        event.preventDefault();
        seek(rounded(to));
      }}
    />
  );
}
