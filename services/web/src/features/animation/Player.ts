import type { Editor } from "../../editor/Editor";
import { Poser } from "../../model/animation/posing";
import { durationOf } from "../../model/animation/timeline";
import type { Element, Fields } from "../../model/records";
import { Screen } from "./Screen";
import { seek, usePlayback } from "./playback";

/** How often the editor's own playhead, which an agent in this tab reads, hears of a playing one. */
const REPORT_MS = 250;

/** Keeps the stage in step with the playhead, and the playhead with the clock. */
export class Player {
  private readonly screen: Screen;
  private poser = new Poser();
  private timed: string[] = [];
  private frame = 0;
  private isReporting = false;

  constructor(private readonly editor: Editor) {
    this.screen = new Screen(editor);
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
      if (now.time !== before.time || now.animations !== before.animations || now.isPlaying !== before.isPlaying)
        this.pose();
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
    const [{ isOpen, isPlaying, time, duration, animations, draft }, { sheet, state }] = [
      usePlayback.getState(),
      this.editor,
    ];
    if (!isOpen) return (this.screen.hide(), sheet.pose(new Map()));
    // An element is typed in where it rests.
    const timed = this.timed.flatMap((id) => {
      const element = id === state.editing ? undefined : sheet.get(id);
      return element && draft.elements?.[id] ? ({ ...element, ...draft.elements[id] } as Element) : (element ?? []);
    });
    this.poser.isPlaying = isPlaying;
    const poses = this.poser.at(time, duration, timed, animations, (id) => sheet.get(id));
    if (isPlaying && this.screen.show(poses)) return;
    this.screen.hide();
    sheet.pose(poses);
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
