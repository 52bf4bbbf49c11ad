import { between, distance, holds, midpoint } from "../../model/geometry";
import { jointsOf } from "../../model/paths";
import type { Point } from "../../model/records";
import type { Editor } from "../Editor";
import { change, focusStage, open, startText, stopEditing } from "../actions";
import { isZooming, panned, toPage, wheeled, zoomed } from "../camera";
import type { Gesture, Pointer, Target } from "../gestures/gesture";
import { through } from "../gestures/paths";
import { pan } from "../gestures/select";
import { around, elementAt, enteredGroups, groupOf, withGroups } from "../picking";
import { isForCanvas, isOnStage } from "../shortcuts";
import { toolInHand } from "../tools";

const DRAG_PIXELS = { mouse: 3, touch: 8 };
const DOUBLE_TAP = { milliseconds: 350, pixels: 30 };
const EDGE = { pixels: 14, speed: 12 };
const MIDDLE_BUTTON = 1;

type Handlers = { [Name in keyof HTMLElementEventMap]?: (event: HTMLElementEventMap[Name]) => void };

const screenOf = (event: MouseEvent): Point => [event.clientX, event.clientY];

/** An input inside the stage, such as the text being edited, keeps its own events. */
export const isOwnInput = ({ target }: Event) =>
  target instanceof Element && !!target.closest("[data-own-input], .element[data-editing]");

/** Turns the pointers, the wheel and the keys held with them into gestures. */
export class Input {
  /** Where the pointer is on the stage, if it is. */
  hover: Point | undefined;
  private active: { gesture: Gesture; pointerId: number; start: Point; at: Point; hasMoved: boolean } | undefined;
  private readonly fingers = new Map<number, Point>();
  private keys = { shift: false, alt: false, mod: false };
  private lastTap: { time: number; at: Point } | undefined;
  private isTouch = false;
  private spaceHeld = false;
  private frame = 0;

  constructor(private readonly editor: Editor) {}

  listen(stage: HTMLElement, signal: AbortSignal): void {
    const { editor } = this;
    const options = { signal, passive: false };
    const handlers: Handlers = {
      pointerdown: (event) => this.pressed(event, stage),
      pointermove: (event) => this.moved(event),
      pointerup: (event) => this.released(event),
      pointercancel: (event) => (this.fingers.delete(event.pointerId), this.cancel()),
      pointerleave: () => this.hovering(undefined),
      // The focus is given by `pressed`. A tap's late mouse event would take it from a text that was just opened.
      mousedown: (event) => isOwnInput(event) || event.preventDefault(),
      dblclick: (event) => this.isTouch || isOwnInput(event) || this.doubleClicked(screenOf(event)),
      wheel: (event) => this.wheeled(event),
      blur: () => stage.removeAttribute("data-pointed"),
    };
    for (const [name, handler] of Object.entries(handlers))
      stage.addEventListener(name, handler as EventListener, options);

    const holdSpace = (isHeld: boolean) => stage.toggleAttribute("data-panning", (this.spaceHeld = isHeld));
    const onKey = (event: KeyboardEvent) => {
      if (event.code === "Space") holdSpace(event.type === "keydown" && isOnStage(event) && isForCanvas(event));
      if (!this.active) return;
      // No shortcut may change what is being dragged.
      event.preventDefault();
      this.readKeys(event);
      if (event.key === "Escape") this.cancel();
      else this.advance();
    };
    addEventListener("keydown", onKey, { signal, capture: true });
    addEventListener("keyup", onKey, { signal, capture: true });
    addEventListener("blur", () => holdSpace(false), options);
    addEventListener("resize", () => editor.set({ camera: { ...editor.state.camera } }), options);
  }

  /** Drop the gesture in progress, and write nothing. */
  cancel(): void {
    if (this.active) this.finish();
  }

  private pressed(event: PointerEvent, stage: HTMLElement): void {
    const { editor } = this;
    const at = screenOf(event);
    this.isTouch = event.pointerType === "touch";
    if (event.button > MIDDLE_BUTTON || isOwnInput(event)) return;
    if (this.isTouch) this.fingers.set(event.pointerId, at);
    // A second finger starts a pinch. What the first one began was not meant.
    if (this.fingers.size > 1) return this.cancel();
    if (this.active) return;
    const target = this.targetAt(at);
    stage.setPointerCapture(event.pointerId);
    stage.toggleAttribute("data-pointed", true);
    getSelection()?.removeAllRanges();
    focusStage();
    stopEditing(editor);
    this.readKeys(event);
    const pans =
      this.spaceHeld ||
      event.button === MIDDLE_BUTTON ||
      (this.isTouch && !editor.canEdit && editor.state.tool === "select");
    const [tool, pointer] = [toolInHand(editor), this.pointerAt(at)];
    const isHeldOff = !pans && editor.isFrozen && tool.writes && tool.tool !== "comment";
    if (isHeldOff) editor.sayLocked();
    if (!pans)
      editor.set({
        board: editor.state.boards.find((board) => holds({ ...board, rotation: 0 }, pointer.page))?.id ?? "primary",
      });
    const gesture = (pans || isHeldOff ? pan : tool.start)(editor, pointer, target);
    editor.isInGesture = !pans && !editor.isFrozen;
    this.active = { gesture, pointerId: event.pointerId, start: at, at, hasMoved: false };
  }

  private moved(event: PointerEvent): void {
    const [at, { active }] = [screenOf(event), this];
    if (this.fingers.has(event.pointerId)) this.fingerMoved(event.pointerId, at);
    this.hovering(at);
    if (active?.pointerId !== event.pointerId) return;
    this.readKeys(event);
    const isPen = this.editor.state.tool === "freehand";
    active.hasMoved ||= isPen || distance(active.start, at) > DRAG_PIXELS[this.isTouch ? "touch" : "mouse"];
    // The browser reports one move a frame. A quick stroke needs those in between.
    const samples = isPen ? (event.getCoalescedEvents?.() ?? []) : [];
    for (const each of samples.length ? samples : [event]) {
      active.at = screenOf(each);
      this.advance();
    }
  }

  private released(event: PointerEvent): void {
    const [at, active, lastTap] = [screenOf(event), this.active, this.lastTap];
    this.fingers.delete(event.pointerId);
    if (active?.pointerId !== event.pointerId) return;
    active.gesture.end(this.pointerAt(at), active.hasMoved);
    this.finish();
    if (!this.isTouch || active.hasMoved) return;
    const isDouble =
      lastTap &&
      event.timeStamp - lastTap.time < DOUBLE_TAP.milliseconds &&
      distance(at, lastTap.at) < DOUBLE_TAP.pixels;
    this.lastTap = isDouble ? undefined : { time: event.timeStamp, at };
    if (isDouble) this.doubleClicked(at);
  }

  private fingerMoved(pointerId: number, at: Point): void {
    const before = [...this.fingers.values()];
    const after = [...this.fingers.set(pointerId, at).values()];
    if (after.length !== 2) return;
    const factor = distance(after[0]!, after[1]!) / (distance(before[0]!, before[1]!) || 1);
    const camera = panned(this.editor.state.camera, ...between(midpoint(after), midpoint(before)));
    this.editor.set({ camera: zoomed(camera, factor, midpoint(after)) });
  }

  private wheeled(event: WheelEvent): void {
    if (!isZooming(event) && event.target instanceof Element && event.target.closest("[data-own-input]")) return;
    event.preventDefault();
    this.editor.set({ camera: wheeled(this.editor.state.camera, event) });
    this.advance();
  }

  /** Go into what is there: a group, then an element's text or crop. On a bend, remove it. On nothing, write. */
  private doubleClicked(at: Point): void {
    const { editor } = this;
    if (!editor.canEdit || editor.state.tool !== "select" || editor.state.editing) return;
    const [{ page }, { id, handle }, [only]] = [this.pointerAt(at), this.targetAt(at), editor.unlocked()];
    if (handle?.startsWith("bend") && (only?.kind === "arrow" || only?.kind === "line"))
      return change(editor, [only], () => through(only, jointsOf(only).toSpliced(Number(handle.split(" ")[1]), 1)));
    const hollow = around(editor, page).findLast(
      (element) => element.kind === "shape" && !element.text && !element.locked && holds(element, page),
    );
    const element = (handle && editor.state.selection.length === 1 ? only : editor.element(id ?? "")) ?? hollow;
    if (!element) return startText(editor, page);
    const entered = enteredGroups(editor);
    const group = groupOf(element, entered);
    if (group && editor.state.selection.length > 1)
      editor.set({ selection: withGroups(editor, [element], [...entered, group]) });
    else open(editor, element);
  }

  private advance(): void {
    const { active, editor } = this;
    if (!active?.hasMoved) return;
    active.gesture.move(this.pointerAt(active.at));
    const push = (at: number, length: number) =>
      at < EDGE.pixels ? -EDGE.speed : at > length - EDGE.pixels ? EDGE.speed : 0;
    const [dx, dy] = [push(active.at[0], innerWidth), push(active.at[1], innerHeight)];
    cancelAnimationFrame(this.frame);
    if (active.gesture.scrolls && (dx || dy))
      this.frame = requestAnimationFrame(
        () => (editor.set({ camera: panned(editor.state.camera, dx, dy) }), this.advance()),
      );
  }

  private finish(): void {
    this.active = undefined;
    this.editor.isInGesture = false;
    cancelAnimationFrame(this.frame);
    // A new text is a preview until its first letter is typed.
    if (!this.editor.state.editing) this.editor.commit([]);
    const { marked } = this.editor.state;
    this.editor.set({ marquee: null, guides: [], marked: marked?.tone === "target" ? null : marked });
  }

  private hovering(at: Point | undefined): void {
    this.hover = at;
    this.editor.presence.set({ cursor: at ? toPage(this.editor.state.camera, at) : null });
  }

  private readKeys({ shiftKey, altKey, ctrlKey, metaKey }: MouseEvent | KeyboardEvent): void {
    this.keys = { shift: shiftKey, alt: altKey, mod: ctrlKey || metaKey };
  }

  private pointerAt(screen: Point): Pointer {
    return { screen, page: toPage(this.editor.state.camera, screen), ...this.keys };
  }

  /** Not the event's own target, which is the stage while it has captured the pointer. */
  private targetAt(at: Point): Target {
    return {
      id: elementAt(this.editor, this.pointerAt(at).page)?.id,
      handle: document.elementFromPoint(...at)?.closest<HTMLElement>("[data-handle]")?.dataset.handle,
    };
  }
}
