import type { Editor } from "../../editor/Editor";
import { imageUrl } from "../../editor/Uploads";
import { inView } from "../../editor/camera";
import { type Easel, isPaintable, paintElement } from "../../editor/stage/painting";
import { type Posed, type Poses, atFullSize } from "../../model/animation/posing";
import { type Box, clamp, grown, touches, union } from "../../model/geometry";
import { reachOf } from "../../model/hits";
import { labelOf } from "../../model/lettering";
import type { Element } from "../../model/records";
import { withValues } from "../../model/variables";

/** Fewer than the first play smoothly as nodes. More than the second are better off on the stage's tiles. */
const [MANY_POSES, MOST_ELEMENTS] = [40, 3000];
/** In device pixels. A larger element is painted as it is. */
const LARGEST_SPRITE = 160_000;
const [STEP, GRAIN] = [1.5, 32];
const NOWHERE = [Infinity, Infinity, 0, 0];

/** Its corner is in the element's own coordinates, and its size in pixels. */
interface Sprite extends Box {
  pen: CanvasRenderingContext2D;
  look: Element;
  /** Its pixels for each page unit. */
  density: number;
}

/**
 * Plays a busy page on one bitmap. Each element is painted once, upright, and then only stamped. That costs a fraction
 * of restyling its node, or of drawing its letters at a new angle, in every frame.
 */
export class Screen {
  private readonly canvas = Object.assign(document.createElement("canvas"), { className: "animation-screen" });
  private readonly sprites = new Map<string, Sprite>();
  private readonly images = new Map<string, HTMLImageElement>();
  /** Of the bitmap in the window, in device pixels: left, top, right and bottom. */
  private edges = NOWHERE;
  /** The elements that have been taken off the stage. */
  private covered: Element[] | undefined;
  private checked: { elements?: Element[]; arePaintable?: boolean } = {};

  constructor(private readonly editor: Editor) {}

  /** Gives whether it has taken the place of the stage's own elements. */
  show(poses: Poses): boolean {
    const { elements, editing, preview, camera } = this.editor.state;
    if (this.checked.elements !== elements)
      this.checked = { elements, arePaintable: elements.length <= MOST_ELEMENTS && elements.every(isPaintable) };
    if (poses.size < MANY_POSES || !this.checked.arePaintable || editing || preview.size) return false;
    if (!this.canvas.isConnected) document.querySelector(".stage .sheet")?.append(this.canvas);
    const [easel, view, shown, reaches] = [this.easel(), inView(camera), [] as Posed[], [] as Box[]];
    for (const { id } of elements) {
      const pose = poses.has(id) ? poses.get(id) : this.editor.element(id);
      const reach = pose && reachOf(atFullSize(pose));
      if (!reach || !touches(view, reach)) continue;
      shown.push(pose);
      reaches.push(reach);
    }
    const [pen, { scale }] = [this.canvas.getContext("2d")!, easel];
    if (reaches.length) this.cover(union(reaches), view, scale);
    pen.reset();
    pen.setTransform(scale, 0, 0, scale, -view.x * scale - this.edges[0]!, -view.y * scale - this.edges[1]!);
    pen.lineCap = pen.lineJoin = "round";
    for (const pose of shown) this.stamp(pen, pose, easel);
    if (this.covered !== elements) this.editor.sheet.pose(new Map(elements.map(({ id }) => [id, null])));
    this.covered = elements;
    return true;
  }

  /** Every pixel of the bitmap is copied in every frame, so it grows only as far as the elements go. */
  private cover(box: Box, view: Box, scale: number): void {
    const pixels = (at: number, axis: "x" | "y", round: (value: number) => number) =>
      clamp(
        round(((at - view[axis]) * scale) / GRAIN) * GRAIN,
        0,
        Math.ceil((axis === "x" ? view.width : view.height) * scale),
      );
    const [left, top] = [
      Math.min(this.edges[0]!, pixels(box.x, "x", Math.floor)),
      Math.min(this.edges[1]!, pixels(box.y, "y", Math.floor)),
    ];
    const right = Math.max(this.edges[2]!, pixels(box.x + box.width, "x", Math.ceil));
    const bottom = Math.max(this.edges[3]!, pixels(box.y + box.height, "y", Math.ceil));
    if (`${this.edges}` === `${[left, top, right, bottom]}`) return;
    this.edges = [left, top, right, bottom];
    Object.assign(this.canvas, { width: right - left, height: bottom - top });
    this.canvas.style.transform = `scale(${1 / devicePixelRatio}) translate(${left}px, ${top}px)`;
  }

  hide(): void {
    if (!this.canvas.isConnected) return;
    this.canvas.remove();
    [this.canvas.width, this.edges, this.covered] = [0, NOWHERE, undefined];
    this.sprites.clear();
  }

  private stamp(pen: CanvasRenderingContext2D, pose: Posed, easel: Easel): void {
    const { x, y, width, height, rotation, opacity, scale = 1 } = pose;
    const sprite = this.spriteOf(pose, easel.scale * scale, easel);
    if (!sprite) return paintElement(pen, withValues(pose), easel);
    pen.save();
    pen.globalAlpha = opacity;
    pen.translate(x + width / 2, y + height / 2);
    pen.rotate((rotation * Math.PI) / 180);
    pen.scale(scale, scale);
    const [left, top, { width: across, height: down, density }] = [sprite.x - width / 2, sprite.y - height / 2, sprite];
    pen.drawImage(sprite.pen.canvas, 0, 0, across, down, left, top, across / density, down / density);
    pen.restore();
  }

  private spriteOf(pose: Posed, needed: number, easel: Easel): Sprite | undefined {
    const [look, kept] = [pose.look ?? pose, this.sprites.get(pose.id)];
    const isSharp = kept !== undefined && needed <= kept.density && needed > kept.density / 2.5;
    if (isSharp && kept.look === look) return kept;
    if (pose.kind === "image") return undefined;
    const upright = { ...withValues(look), x: 0, y: 0, rotation: 0, opacity: 1, scale: 1 };
    // In steps, so that a growing element is seldom painted again, and at sizes whose letters the browser has at hand.
    const density = isSharp
      ? kept.density
      : easel.scale * STEP ** Math.ceil(Math.log(needed / easel.scale) / Math.log(STEP));
    const reach = grown(inkOf(upright), 1 / density);
    const [width, height] = [Math.ceil(reach.width * density), Math.ceil(reach.height * density)];
    if (width * height > LARGEST_SPRITE) return undefined;
    // Making a bitmap costs more than painting on it, so one is kept while it is large enough.
    const fits = kept !== undefined && kept.pen.canvas.width >= width && kept.pen.canvas.height >= height;
    const pen = fits ? kept.pen : blank(Math.ceil(width * STEP), Math.ceil(height * STEP));
    pen.reset();
    pen.setTransform(density, 0, 0, density, -reach.x * density, -reach.y * density);
    pen.lineCap = pen.lineJoin = "round";
    paintElement(pen, upright, { ...easel, scale: density });
    const sprite = { pen, look, density, x: reach.x, y: reach.y, width, height };
    this.sprites.set(pose.id, sprite);
    return sprite;
  }

  private easel(): Easel {
    const { canvasId, state } = this.editor;
    return {
      scale: state.camera.zoom * devicePixelRatio,
      paper: state.settings.background,
      photoFilter: this.images.size ? getComputedStyle(this.canvas).getPropertyValue("--photo-filter") : "none",
      image: (src) => {
        if (!this.images.has(src)) this.images.set(src, Object.assign(new Image(), { src: imageUrl(canvasId, src) }));
        return this.images.get(src)!.naturalWidth ? this.images.get(src) : undefined;
      },
    };
  }
}

/** Stamping costs by the pixel, so the commonest kinds get a closer box than their reach. */
function inkOf(upright: Element): Box {
  if (upright.kind !== "text" && (upright.kind !== "shape" || upright.roughness)) return reachOf(upright);
  const body = grown(upright, upright.kind === "shape" ? upright.strokeWidth / 2 : 0);
  return upright.text ? union([body, grown(labelOf(upright), upright.fontSize / 4)]) : body;
}

const blank = (width: number, height: number) =>
  Object.assign(document.createElement("canvas"), { width, height }).getContext("2d", { willReadFrequently: true })!;
