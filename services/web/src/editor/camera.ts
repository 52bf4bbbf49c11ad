import { type Box, clamp } from "../model/geometry";
import type { Point } from "../model/records";

/** The page point at the screen's top left, and screen pixels for each page unit. */
export interface Camera {
  x: number;
  y: number;
  zoom: number;
}

const MIN_ZOOM = 0.02;
export const MAX_ZOOM = 16;
const clamped = (zoom: number) => clamp(zoom, MIN_ZOOM, MAX_ZOOM);

export const toPage = ({ x, y, zoom }: Camera, [sx, sy]: Point): Point => [x + sx / zoom, y + sy / zoom];
export const toScreen = ({ x, y, zoom }: Camera, [px, py]: Point): Point => [(px - x) * zoom, (py - y) * zoom];

export const panned = (camera: Camera, dx: number, dy: number): Camera => ({
  ...camera,
  x: camera.x + dx / camera.zoom,
  y: camera.y + dy / camera.zoom,
});

/** Zoom so that what is under the screen point stays under it. */
export function zoomed(camera: Camera, factor: number, at: Point = [innerWidth / 2, innerHeight / 2]): Camera {
  const [[x, y], zoom] = [toPage(camera, at), clamped(camera.zoom * factor)];
  return { x: x - at[0] / zoom, y: y - at[1] / zoom, zoom };
}

/** A pinch on a trackpad arrives as a wheel event with the control key. */
export const isZooming = (event: WheelEvent) => event.ctrlKey || event.metaKey;

export function wheeled(camera: Camera, event: WheelEvent): Camera {
  const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20;
  const [dx, dy] =
    event.shiftKey && !event.deltaX ? [event.deltaY * scale, 0] : [event.deltaX * scale, event.deltaY * scale];
  if (!isZooming(event)) return panned(camera, dx, dy);
  return zoomed(camera, Math.exp(-clamp(dy, -25, 25) / 100), [event.clientX, event.clientY]);
}

/** Show all of a box inside a part of the screen, by default at no more than its natural size. */
export function fitted(box: Box, screen: Box, mostZoom = 1): Camera {
  const zoom = clamped(Math.min(mostZoom, screen.width / (box.width || 1), screen.height / (box.height || 1)));
  return {
    x: box.x + box.width / 2 - (screen.x + screen.width / 2) / zoom,
    y: box.y + box.height / 2 - (screen.y + screen.height / 2) / zoom,
    zoom,
  };
}

/** The part of the page that the window shows. */
export const inView = ({ x, y, zoom }: Camera): Box => ({ x, y, width: innerWidth / zoom, height: innerHeight / zoom });

/** A little more than that, in coarse steps, so that most frames of a pan do not change it. */
export function nearView({ x, y, zoom }: Camera): Box {
  const step = 2 ** Math.round(Math.log2(128 / zoom));
  const start = (at: number) => (Math.floor(at / step) - 1) * step;
  const length = (pixels: number) => (Math.ceil(pixels / zoom / step) + 3) * step;
  return { x: start(x), y: start(y), width: length(innerWidth), height: length(innerHeight) };
}
