import type { Posed } from "../../model/animation/posing";
import { type Box, union } from "../../model/geometry";
import type { Sprite } from "./Sprites";
import { type Placing, lay, premultiplied, unmultiply } from "./pixels";

export interface Stamp {
  pose: Posed;
  sprite: Sprite;
  /** In device pixels from the page's origin, as all boxes here are. */
  box: Box;
}

const GRAIN = 32;

let hasGraphicsCard: boolean | undefined;

function findGraphicsCard(): boolean {
  const context = document.createElement("canvas").getContext("webgl", { failIfMajorPerformanceCaveat: true });
  const about = context?.getExtension("WEBGL_debug_renderer_info");
  const name = about ? context!.getParameter(about.UNMASKED_RENDERER_WEBGL) : "";
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return context !== null && !/swiftshader|llvmpipe/i.test(name);
}

/** One layer of stamped elements, among the stage's nodes. */
export class Bitmap {
  readonly canvas = Object.assign(document.createElement("canvas"), { className: "animation-screen" });
  private readonly pen = this.canvas.getContext("2d", {
    willReadFrequently: !(hasGraphicsCard ??= findGraphicsCard()),
  })!;
  private image: ImageData | undefined;
  private box: Box | undefined;
  private view = "";

  constructor(layer: number) {
    this.canvas.style.zIndex = `${layer}`;
  }

  /** `scale` is in device pixels for each page unit. */
  paint(stamps: Stamp[], view: Box, scale: number): void {
    this.canvas.hidden = !stamps.length;
    if (!stamps.length) return;
    const box = this.cover(union(stamps.map((stamp) => stamp.box)), view, scale);
    if (hasGraphicsCard) this.draw(stamps, box, scale);
    else this.compute(stamps, box, scale);
  }

  private draw(stamps: Stamp[], box: Box, scale: number): void {
    this.pen.reset();
    for (const stamp of stamps) {
      const [{ x, y, cos, sin }, { pen, width, height }] = [placingOf(stamp, box, scale), stamp.sprite];
      this.pen.globalAlpha = stamp.pose.opacity;
      this.pen.setTransform(cos, sin, -sin, cos, x, y);
      this.pen.drawImage(pen.canvas, 0, 0, width, height, 0, 0, width, height);
    }
  }

  private compute(stamps: Stamp[], box: Box, scale: number): void {
    this.image ??= new ImageData(box.width, box.height);
    const target = { data: new Int32Array(this.image.data.buffer).fill(0), width: box.width, height: box.height };
    for (const stamp of stamps) {
      const { pen, width, height } = stamp.sprite;
      const data = (stamp.sprite.pixels ??= premultiplied(pen.getImageData(0, 0, width, height)));
      lay({ data, width, height }, target, placingOf(stamp, box, scale), stamp.pose.opacity);
    }
    unmultiply(target.data);
    this.pen.putImageData(this.image, 0, 0);
  }

  /** Every pixel is copied in every frame, so it grows only as far as the elements go. */
  private cover(wanted: Box, view: Box, scale: number): Box {
    const seen = `${[view.x, view.y, view.width, view.height, scale]}`;
    const old = seen === this.view ? this.box : undefined;
    const all = old ? union([old, wanted]) : wanted;
    const span = (axis: "x" | "y", size: "width" | "height"): [number, number] => {
      const from = Math.floor(Math.max(all[axis], view[axis]) / GRAIN);
      const to = Math.ceil(Math.min(all[axis] + all[size], view[axis] + view[size]) / GRAIN);
      return [from * GRAIN, Math.max(1, to - from) * GRAIN];
    };
    const [[x, width], [y, height]] = [span("x", "width"), span("y", "height")];
    if (width === old?.width && height === old.height) return old;
    Object.assign(this.canvas, { width, height });
    this.canvas.style.transform = `translate(${x}px, ${y}px)`;
    [this.image, this.view] = [undefined, seen];
    return (this.box = { x, y, width, height });
  }
}

function placingOf({ pose, sprite }: Stamp, origin: Box, scale: number): Placing {
  const [angle, size] = [(pose.rotation * Math.PI) / 180, scale * (pose.scale ?? 1)];
  const [cos, sin] = [Math.cos(angle) * size, Math.sin(angle) * size];
  const [left, top] = [sprite.x - pose.width / 2, sprite.y - pose.height / 2];
  return {
    x: (pose.x + pose.width / 2) * scale - origin.x + left * cos - top * sin,
    y: (pose.y + pose.height / 2) * scale - origin.y + left * sin + top * cos,
    cos: cos / sprite.density,
    sin: sin / sprite.density,
  };
}
