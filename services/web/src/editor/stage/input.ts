import { KINDS } from "../../kinds";
import { distance, holds } from "../../model/geometry";
import type { Point } from "../../model/records";
import type { Editor } from "../Editor";
import { addImage, startText } from "../actions";
import { panned, toPage, zoomed } from "../camera";
import { type Target, startGesture } from "../gestures";
import type { Gesture, Pointer } from "../gestures/gesture";
import { isTyping } from "../shortcuts";

const DRAG_THRESHOLD = 3;
const MIDDLE_BUTTON = 1;

/** Turn the browser's pointer, wheel, drop and paste events into gestures. Gives a function that stops listening. */
export function listenForInput(editor: Editor, stage: HTMLElement): () => void {
  const listening = new AbortController();
  const options = { signal: listening.signal, passive: false };
  let active: { gesture: Gesture; pointerId: number; start: Point; hasMoved: boolean } | undefined;
  let spaceHeld = false;

  const pointerOf = (event: MouseEvent): Pointer => {
    const screen: Point = [event.clientX, event.clientY];
    return { screen, page: toPage(editor.state.camera, screen), shift: event.shiftKey };
  };
  const finish = () => {
    active = undefined;
    editor.set({ marquee: null, marked: null });
  };
  const cancel = () => {
    if (!active) return;
    editor.commit([]);
    finish();
  };

  const onStage: { [Name in keyof HTMLElementEventMap]?: (event: HTMLElementEventMap[Name]) => void } = {
    pointerdown(event) {
      if (active || event.button > MIDDLE_BUTTON || isTyping(event)) return;
      const [pointer, target] = [pointerOf(event), targetAt(event)];
      (document.activeElement as HTMLElement | null)?.blur();
      stage.setPointerCapture(event.pointerId);
      const gesture = startGesture(editor, pointer, target, spaceHeld || event.button === MIDDLE_BUTTON);
      active = { gesture, pointerId: event.pointerId, start: pointer.screen, hasMoved: false };
    },
    pointermove(event) {
      const pointer = pointerOf(event);
      editor.presence.set({ cursor: pointer.page });
      if (active?.pointerId !== event.pointerId) return;
      active.hasMoved ||= distance(active.start, pointer.screen) > DRAG_THRESHOLD;
      if (active.hasMoved) active.gesture.move(pointer);
    },
    pointerup(event) {
      if (active?.pointerId !== event.pointerId) return;
      active.gesture.end(pointerOf(event), active.hasMoved);
      finish();
    },
    pointercancel: cancel,
    pointerleave: () => editor.presence.set({ cursor: null }),
    dblclick(event) {
      if (!editor.canEdit || editor.state.tool !== "select" || editor.state.editing) return;
      const { page } = pointerOf(event);
      const around = editor.state.elements.findLast(
        (element) => element.kind === "shape" && !element.text && holds(element, page),
      );
      const element = editor.element(targetAt(event).id ?? "") ?? around;
      if (!element) startText(editor, page);
      else if (KINDS[element.kind].hasLabel) editor.set({ editing: element.id, selection: [element.id] });
    },
    wheel(event) {
      event.preventDefault();
      const { camera } = editor.state;
      const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20;
      const [dx, dy] = [event.deltaX * scale, event.deltaY * scale];
      // A pinch on a trackpad arrives as a wheel event with the control key.
      const factor = Math.exp(-Math.max(-25, Math.min(25, dy)) / 100);
      editor.set({
        camera:
          event.ctrlKey || event.metaKey ? zoomed(camera, factor, pointerOf(event).screen) : panned(camera, dx, dy),
      });
    },
    dragover: (event) => event.preventDefault(),
    drop(event) {
      event.preventDefault();
      addImages(editor, event.dataTransfer, pointerOf(event).screen);
    },
  };
  for (const [name, handler] of Object.entries(onStage))
    stage.addEventListener(name, handler as EventListener, options);

  const onKey = (event: KeyboardEvent) => {
    if (event.code === "Space" && !isTyping(event)) spaceHeld = event.type === "keydown";
    if (event.key === "Escape") cancel();
  };
  addEventListener("keydown", onKey, options);
  addEventListener("keyup", onKey, options);
  addEventListener("paste", (event) => isTyping(event) || addImages(editor, event.clipboardData), options);
  return () => listening.abort();
}

/** Not the event's own target, which is the stage while it has captured the pointer. */
function targetAt({ clientX, clientY }: MouseEvent): Target {
  const node = document.elementFromPoint(clientX, clientY);
  return {
    id: node?.closest<HTMLElement>("[data-id]")?.dataset.id,
    handle: node?.closest<HTMLElement>("[data-handle]")?.dataset.handle,
  };
}

function addImages(editor: Editor, data: DataTransfer | null, at?: Point): void {
  for (const file of editor.canEdit ? (data?.files ?? []) : []) void addImage(editor, file, at);
}
