import type { Editor } from "../../editor/Editor";
import { inView } from "../../editor/camera";
import { CROWD } from "../../editor/stage/Elements";
import type { Posed, Poses } from "../../model/animation/posing";
import { type Box, touches } from "../../model/geometry";
import { reachOf } from "../../model/hits";
import type { Element } from "../../model/records";
import { Bitmap, type Stamp } from "./Bitmap";
import { Sprites, spreadOf } from "./Sprites";

/** Fewer than the first play smoothly as nodes. More than the second are better off on the stage's tiles. */
const [MANY_POSES, MOST_ELEMENTS] = [40, 3000];
/** In CSS pixels. A larger element stays a node, except in a crowd, whose tiles would lie behind every bitmap. */
const [LARGEST_SPRITE, LARGEST_IN_A_CROWD] = [100_000, 2_000_000];
/** Odd layers are bitmaps and even ones nodes. In the last, all are nodes. */
const LAST_LAYER = 6;

/**
 * Plays a busy page on bitmaps. Each element is painted once, upright, and then only stamped. That costs a fraction of
 * restyling its node, or of drawing its letters at a new angle, in every frame. What cannot be stamped stays a node, and
 * each element goes in the lowest layer that keeps it in front of what it covers.
 */
export class Screen {
  private readonly sprites: Sprites;
  private readonly bitmaps = new Map<number, Bitmap>();
  /** Among nodes, a bitmap makes the browser scale them again in every frame. It stays out until one must cover it. */
  private isAmongNodes = false;

  constructor(private readonly editor: Editor) {
    this.sprites = new Sprites(editor);
  }

  /** Gives whether it has posed the stage. */
  show(poses: Poses): boolean {
    const { elements, editing, preview, camera } = this.editor.state;
    if (poses.size < MANY_POSES || elements.length > MOST_ELEMENTS || editing || preview.size) return false;
    this.sprites.startFrame();
    const scale = camera.zoom * devicePixelRatio;
    const view = scaled(inView(camera), scale);
    const largest = (elements.length > CROWD ? LARGEST_IN_A_CROWD : LARGEST_SPRITE) * devicePixelRatio ** 2;
    const layers = Array.from({ length: LAST_LAYER + 1 }, (): { box: Box }[] => []);
    const [nodes, stamped]: [Poses, Posed[]] = [new Map(), []];
    for (const { id } of elements) {
      const [resting, posed] = [this.editor.element(id), poses.get(id)];
      // What stands still behind all that moves costs nothing where it is.
      if (!resting || (posed === undefined && !nodes.size)) continue;
      const pose: Posed = posed ?? resting;
      const box = posed === null ? undefined : boxOf(resting, pose, scale);
      if (!box || !touches(view, box)) {
        // A node that has left the window stays, since a form or a frame would lose its state.
        nodes.set(id, box && !this.sprites.of(resting, pose, scale, largest) ? pose : null);
        continue;
      }
      let layer = LAST_LAYER;
      const sprite = this.sprites.of(resting, pose, scale, largest);
      const lowest = sprite ? 1 : 0;
      while (layer > lowest && !layers[layer]!.some((other) => touches(other.box, box))) layer--;
      if (layer % 2 !== lowest && layer < LAST_LAYER) layer++;
      layers[layer]!.push({ pose, sprite, box } as Stamp);
      if (layer % 2) stamped.push(pose);
      nodes.set(id, layer % 2 ? null : layer ? { ...pose, look: pose.look ?? pose, layer } : pose);
    }
    this.isAmongNodes ||= layers[2]!.length > 0;
    for (let layer = 1; layer < LAST_LAYER; layer += 2)
      if (layers[layer]!.length || this.bitmaps.has(layer))
        this.bitmap(layer).paint(layers[layer] as Stamp[], view, scale);
    this.editor.sheet.pose(nodes, stamped);
    return true;
  }

  hide(): void {
    for (const { canvas } of this.bitmaps.values()) canvas.remove();
    this.bitmaps.clear();
    this.isAmongNodes = false;
    this.sprites.clear();
  }

  private bitmap(layer: number): Bitmap {
    const bitmap = this.bitmaps.get(layer) ?? new Bitmap(layer);
    this.bitmaps.set(layer, bitmap);
    const holder = this.isAmongNodes ? ".stage .world" : ".stage .pan";
    if (!bitmap.canvas.parentElement?.matches(holder)) document.querySelector(holder)?.append(bitmap.canvas);
    bitmap.canvas.style.scale = `${1 / devicePixelRatio / (this.isAmongNodes ? this.editor.state.camera.zoom : 1)}`;
    return bitmap;
  }
}

const scaled = ({ x, y, width, height }: Box, scale: number): Box => ({
  x: x * scale,
  y: y * scale,
  width: width * scale,
  height: height * scale,
});

const margins = new WeakMap<Element, number>();

/** All that a pose may paint, in device pixels from the page's origin. */
function boxOf(resting: Element, { x, y, width, height, rotation, scale = 1 }: Posed, pixels: number): Box {
  if (!margins.has(resting)) margins.set(resting, marginOf(resting));
  const [across, down] = [width + 2 * margins.get(resting)!, height + 2 * margins.get(resting)!];
  const angle = (rotation * Math.PI) / 180;
  const [cos, sin] = [Math.abs(Math.cos(angle)) * scale, Math.abs(Math.sin(angle)) * scale];
  const [wide, high] = [across * cos + down * sin, across * sin + down * cos];
  return scaled({ x: x + (width - wide) / 2, y: y + (height - high) / 2, width: wide, height: high }, pixels);
}

const marginOf = (element: Element) => element.x - reachOf({ ...element, rotation: 0 }).x + spreadOf(element);
