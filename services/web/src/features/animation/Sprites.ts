import type { Editor } from "../../editor/Editor";
import { Images } from "../../editor/stage/Images";
import { type Easel, isPaintable, paintElement } from "../../editor/stage/painting";
import type { Posed } from "../../model/animation/posing";
import { effectsOf, hasEffects } from "../../model/effects";
import { type Box, grown, union } from "../../model/geometry";
import { reachOf } from "../../model/hits";
import { labelOf } from "../../model/lettering";
import type { Element, Fields } from "../../model/records";
import { withValues } from "../../model/variables";

const STEP = 1.5;
const [UNSEEN_LEVELS, UNSEEN_PIXELS] = [6, 0.75];
/** Once a frame has painted for this long, a size may lag by this many pixels, so that the motion stays smooth. */
const [PAINTING_MS, HURRIED_PIXELS] = [2, 4];
const COLORS = ["color", "fill", "stroke"];
const UNFILTERED = { shadowColor: "none", blur: 0 };

/** An element painted upright, with a clear rim. Its corner is in the element's own coordinates, and its size in pixels. */
export interface Sprite extends Box {
  pen: CanvasRenderingContext2D;
  /** Its pixels for each page unit. */
  density: number;
  /** A copy of what the pen has painted, which Bitmap makes when it needs one. */
  pixels?: Int32Array;
}

interface Kept {
  resting: Element;
  pose: Posed;
  sprite: Sprite;
}

/** Paints each element once, and again only when it changes in more than its place, angle, scale and opacity. */
export class Sprites {
  private readonly kept = new Map<string, Kept>();
  private readonly images: Images;
  private spent = 0;

  constructor(private readonly editor: Editor) {
    this.images = new Images(editor.canvasId);
    document.fonts.addEventListener("loadingdone", () => this.clear());
  }

  startFrame(): void {
    this.spent = 0;
  }

  clear(): void {
    this.kept.clear();
  }

  /** `scale` is in device pixels for each page unit. Nothing for what cannot be painted, or not on `largest` pixels. */
  of(resting: Element, pose: Posed, scale: number, largest: number): Sprite | undefined {
    const [kept, needed] = [this.kept.get(pose.id), scale * (pose.scale ?? 1)];
    const isSharp = kept !== undefined && needed <= kept.sprite.density && needed > kept.sprite.density / 2.5;
    const slack = (this.spent > PAINTING_MS ? HURRIED_PIXELS : UNSEEN_PIXELS) / needed;
    if (isSharp && kept.resting === resting && looksAlike(kept.pose, pose, slack)) return kept.sprite;
    const started = performance.now();
    // In steps, so that a growing element is seldom painted again, and at sizes whose letters the browser has at hand.
    const density = isSharp
      ? kept.sprite.density
      : scale * STEP ** Math.ceil(Math.log(needed / scale) / Math.log(STEP));
    if (pose.width * pose.height * density ** 2 > largest || !canPaint(resting)) return undefined;
    if (pose.kind === "image" && !this.images.get(pose.src)) return undefined;
    const upright = { ...withValues(pose), x: 0, y: 0, rotation: 0, opacity: 1, scale: 1 };
    const { x, y, ...size } = grown(inkOf(upright), spreadOf(resting) + 1.5 / density);
    const [width, height] = [Math.ceil(size.width * density), Math.ceil(size.height * density)];
    if (width * height > largest) return undefined;
    // Making a bitmap costs more than painting on it, so one is kept while it is large enough.
    const old = kept?.sprite.pen;
    const pen = old && old.canvas.width >= width && old.canvas.height >= height ? old : blank(width, height);
    pen.reset();
    pen.setTransform(density, 0, 0, density, -x * density, -y * density);
    pen.lineCap = pen.lineJoin = "round";
    paintElement(pen, upright, this.easel(density, pose.kind === "image"));
    if (hasEffects(resting)) filter(pen, effectsOf(resting)![0].filter!, density);
    const sprite = { pen, density, x, y, width, height };
    this.kept.set(pose.id, { resting, pose, sprite });
    this.spent += performance.now() - started;
    return sprite;
  }

  private easel(scale: number, isPhoto: boolean): Easel {
    return {
      scale,
      paper: this.editor.state.settings.background,
      photoFilter: isPhoto
        ? getComputedStyle(document.querySelector(".stage")!).getPropertyValue("--photo-filter")
        : "none",
      images: this.images,
    };
  }
}

/** How far an element's shadow and blur reach past it. */
export const spreadOf = ({ blur, shadowBlur, shadowX, shadowY }: Element) =>
  3 * blur + 1.5 * shadowBlur + Math.max(Math.abs(shadowX), Math.abs(shadowY));

/** Of the effects, a shadow and a blur can be painted, in the browsers whose canvas has filters. */
const canPaint = (element: Element) =>
  isPaintable(element) ||
  ("filter" in CanvasRenderingContext2D.prototype &&
    element.kind !== "image" &&
    isPaintable({ ...element, ...UNFILTERED }));

function filter(pen: CanvasRenderingContext2D, steps: string, density: number): void {
  pen.resetTransform();
  pen.filter = steps.replace(/[\d.]+(?=px)/g, (length) => `${Number(length) * density}`);
  pen.globalCompositeOperation = "copy";
  pen.drawImage(pen.canvas, 0, 0);
}

/** Nobody sees a changing colour lag by a few of its 255 levels, and it is then painted far less often. */
function isNear(one: unknown, other: unknown): boolean {
  if (one === other) return true;
  if (![one, other].every((color) => /^#\w{8}$/.test(`${color}`))) return false;
  const [a, b] = [parseInt(`${one}`.slice(1), 16), parseInt(`${other}`.slice(1), 16)];
  return [0, 8, 16, 24].every((shift) => Math.abs(((a >>> shift) & 255) - ((b >>> shift) & 255)) <= UNSEEN_LEVELS);
}

function looksAlike(one: Posed, other: Posed, slack: number): boolean {
  if ((one.look ?? one) === (other.look ?? other)) return true;
  const [a, b] = [one, other] as unknown as [Fields, Fields];
  return (
    Math.max(Math.abs(one.width - other.width), Math.abs(one.height - other.height)) < slack &&
    a.fontSize === b.fontSize &&
    a.points === b.points &&
    COLORS.every((name) => isNear(a[name], b[name]))
  );
}

/** Stamping costs by the pixel, so the commonest kinds get a closer box than their reach. */
function inkOf(upright: Element): Box {
  if (upright.kind !== "text" && (upright.kind !== "shape" || upright.roughness)) return reachOf(upright);
  const body = grown(upright, upright.kind === "shape" ? upright.strokeWidth / 2 : 0);
  return upright.text ? union([body, grown(labelOf(upright), upright.fontSize / 4)]) : body;
}

const blank = (width: number, height: number) =>
  Object.assign(document.createElement("canvas"), {
    width: Math.ceil(width * STEP),
    height: Math.ceil(height * STEP),
  }).getContext("2d", { willReadFrequently: true })!;
