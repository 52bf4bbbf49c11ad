import { create } from "zustand";
import type { Editor } from "../../editor/Editor";
import { Poser } from "../../model/animation/posing";
import { type Animation, durationOf } from "../../model/animation/timeline";
import { clamp } from "../../model/geometry";
import type { Element, Fields } from "../../model/records";

/** An animation, or one of its keyframes by its percentage. */
export interface Chosen {
  id: string;
  percentage?: number;
}

interface Playback {
  /** While the panel is open, the stage shows the page at the playhead. Otherwise it shows it at rest. */
  isOpen: boolean;
  isPlaying: boolean;
  loops: boolean;
  time: number;
  duration: number;
  /** This page's elements, from back to front, and their animations, as a drag in the timeline has them. */
  elements: Element[];
  animations: Map<string, Animation[]>;
  /** What that drag has changed. Nothing is written until it ends. */
  draft: { elements?: Record<string, Fields>; animations?: Record<string, Fields> };
  chosen: Chosen | null;
  isExporting: boolean;
}

/** How often the editor's own playhead, which an agent in this tab reads, hears of a playing one. */
const REPORT_MS = 250;

export const usePlayback = create<Playback>(() => ({
  isOpen: false,
  isPlaying: false,
  loops: true,
  time: 0,
  duration: 0,
  elements: [],
  animations: new Map(),
  draft: {},
  chosen: null,
  isExporting: false,
}));

export function seek(time: number): void {
  usePlayback.setState(({ duration }) => ({ time: clamp(time, 0, duration), isPlaying: false }));
}

export function togglePlaying(): void {
  usePlayback.setState({ isOpen: true });
  usePlayback.setState(({ isPlaying, time, duration }) => ({
    isPlaying: !isPlaying,
    time: !isPlaying && time >= duration ? 0 : time,
  }));
}

export function togglePanel(): void {
  usePlayback.setState(({ isOpen }) => ({ isOpen: !isOpen, isPlaying: false }));
}

/** Keeps the stage in step with the playhead, and the playhead with the clock. */
export class Player {
  private poser = new Poser();
  private timed: string[] = [];
  private frame = 0;
  private isReporting = false;

  constructor(private readonly editor: Editor) {
    editor.replica.on("records", () => this.read());
    editor.store.subscribe((state, before) => {
      if (state.page !== before.page) this.poser = new Poser();
      if (state.page !== before.page || state.elements !== before.elements) this.read();
      else if (state.live !== before.live || state.editing !== before.editing) this.pose();
      // An agent in this tab, or one that is being followed, has moved it.
      if (!this.isReporting && (state.playhead !== before.playhead || state.playing !== before.playing))
        usePlayback.setState({ isOpen: true, isPlaying: false, time: state.playhead });
    });
    usePlayback.subscribe((now, before) => {
      if (now.isOpen !== before.isOpen || now.draft !== before.draft) this.read();
      if (now.time !== before.time || now.animations !== before.animations) this.pose();
      if (now.isPlaying !== before.isPlaying) this.run();
      if (!now.isPlaying || !before.isPlaying) this.report();
    });
  }

  private read(): void {
    const [{ isOpen, draft, animations: before, time }, { elements: resting, pages, page }] = [
      usePlayback.getState(),
      this.editor.state,
    ];
    if (!isOpen) return this.pose();
    const drafted = <Item extends { id: string }>(item: Item, drafts?: Record<string, Fields>): Item =>
      drafts && Object.hasOwn(drafts, item.id) ? { ...item, ...drafts[item.id] } : item;
    const elements = resting.map((element) => drafted(element, draft.elements));
    const played = [...this.editor.replica.records.animations.values()]
      .filter(({ removed, element }) => !removed && this.editor.sheet.atRest(element))
      .map((animation) => drafted(animation, draft.animations));
    const animations = Map.groupBy(played, ({ element }) => element);
    for (const [id, own] of animations) {
      const old = before.get(id);
      if (old?.length === own.length && own.every((animation, index) => animation === old[index]))
        animations.set(id, old);
    }
    const moving = new Set(
      elements
        .filter(({ id, start, duration }) => start || duration !== null || animations.has(id))
        .map(({ id }) => id),
    );
    const follows = (arrow: Element) => arrow.kind === "arrow" && [arrow.from, arrow.to].some((id) => moving.has(id!));
    this.timed = elements.filter((element) => moving.has(element.id) || follows(element)).map(({ id }) => id);
    // The scale of the timeline holds still under a drag.
    const duration = Object.keys(draft).length
      ? usePlayback.getState().duration
      : durationOf(pages.find(({ id }) => id === page)?.duration, elements, played);
    usePlayback.setState({ elements, animations, duration, time: Math.min(time, duration) });
  }

  private pose(): void {
    const [{ isOpen, time, duration, animations, draft }, { sheet, state }] = [usePlayback.getState(), this.editor];
    if (!isOpen) return sheet.pose(new Map());
    // An element is typed in where it rests.
    const timed = this.timed.flatMap((id) => {
      const element = id === state.editing ? undefined : sheet.get(id);
      return element && draft.elements?.[id] ? ({ ...element, ...draft.elements[id] } as Element) : (element ?? []);
    });
    sheet.pose(this.poser.at(time, duration, timed, animations, (id) => sheet.get(id)));
  }

  private run(): void {
    cancelAnimationFrame(this.frame);
    if (!usePlayback.getState().isPlaying) return;
    let [last, reportedAt] = [performance.now(), 0];
    const tick = (now: number) => {
      const { time, duration, loops } = usePlayback.getState();
      const next = time + Math.max(0, now - last) / 1000;
      last = now;
      if (next >= duration && !loops) return seek(duration);
      this.frame = requestAnimationFrame(tick);
      usePlayback.setState({ time: next % duration });
      if (now - reportedAt < REPORT_MS) return;
      reportedAt = now;
      this.report();
    };
    this.frame = requestAnimationFrame(tick);
  }

  private report(): void {
    const [{ time, isPlaying }, { playhead, playing }] = [usePlayback.getState(), this.editor.state];
    if (time === playhead && isPlaying === playing) return;
    this.isReporting = true;
    this.editor.set({ playhead: time, playing: isPlaying });
    this.isReporting = false;
  }
}
