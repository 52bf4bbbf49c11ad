/*
 * Laying one bitmap on another in script. Without a graphics card, Chromium takes several times as long to draw a
 * turned image. A pixel is one integer with its alpha in the top byte, and its colours multiplied by that alpha.
 */

export interface Pixels {
  data: Int32Array;
  width: number;
  height: number;
}

/** Where a bitmap's corner goes, and the cosine and sine of its angle, each times its scale. */
export interface Placing {
  x: number;
  y: number;
  cos: number;
  sin: number;
}

/** Every other byte, so that one multiplication works on two channels. */
const PAIR = 0x00ff00ff;
/** Positions in the source are counted in these parts of a pixel. */
const ONE = 65_536;

/** A share is out of 256. */
const times = (pixel: number, share: number) =>
  ((Math.imul(pixel & PAIR, share) >>> 8) & PAIR) | (Math.imul((pixel >>> 8) & PAIR, share) & ~PAIR);

const mix = (a: number, b: number, share: number) =>
  (((Math.imul(a & PAIR, 256 - share) + Math.imul(b & PAIR, share)) >>> 8) & PAIR) |
  ((Math.imul((a >>> 8) & PAIR, 256 - share) + Math.imul((b >>> 8) & PAIR, share)) & ~PAIR);

export function premultiplied({ data }: ImageData): Int32Array {
  const pixels = new Int32Array(data.buffer);
  for (let at = 0; at < pixels.length; at++) {
    const alpha = pixels[at]! >>> 24;
    if (alpha && alpha < 255) pixels[at] = times(pixels[at]! | 0xff000000, alpha + 1);
  }
  return pixels;
}

const INVERSES = Int32Array.from({ length: 256 }, (_, alpha) => (alpha ? (255 * 256) / alpha : 0));

/** Back to the form that ImageData has. */
export function unmultiply(pixels: Int32Array): void {
  for (let at = 0; at < pixels.length; at++) {
    const pixel = pixels[at]!;
    if (pixel === 0) continue;
    const by = INVERSES[pixel >>> 24]!;
    const green = Math.imul((pixel >>> 8) & 255, by) & 0xff00;
    pixels[at] = (pixel & 0xff000000) | green | ((Math.imul(pixel & PAIR, by) >>> 8) & PAIR);
  }
}

/** Sampled bilinearly. The outermost pixels of the source must be clear. */
export function lay(source: Pixels, target: Pixels, { x, y, cos, sin }: Placing, opacity: number): void {
  const { width, height } = source;
  const [du, dv] = [cos / (cos * cos + sin * sin), -sin / (cos * cos + sin * sin)];
  const top = Math.max(0, Math.floor(y + Math.min(0, sin * width) + Math.min(0, cos * height)));
  const bottom = Math.min(target.height, y + Math.max(0, sin * width) + Math.max(0, cos * height));
  const [stepU, stepV, share] = [Math.round(du * ONE), Math.round(dv * ONE), Math.round(opacity * 256)];
  // Kept clear of the edges by more than the steps' rounding adds up to.
  const [least, mostU, mostV] = [0.1, width - 1.1, height - 1.1];
  const [perU, perV] = [1 / (du || 1e-12), 1 / (dv || 1e-12)];
  for (let row = top; row < bottom; row++) {
    const u = (0.5 - x) * du - (row + 0.5 - y) * dv - 0.5;
    const v = (0.5 - x) * dv + (row + 0.5 - y) * du - 0.5;
    const enters = Math.max(0, ((perU > 0 ? least : mostU) - u) * perU, ((perV > 0 ? least : mostV) - v) * perV);
    const leaves = Math.min(((perU > 0 ? mostU : least) - u) * perU, ((perV > 0 ? mostV : least) - v) * perV);
    const first = Math.ceil(enters);
    const end = Math.min(target.width, Math.ceil(leaves));
    if (first >= end) continue;
    const start = row * target.width;
    const startU = ((u + first * du) * ONE) | 0;
    const startV = ((v + first * dv) * ONE) | 0;
    layRow(
      source,
      target.data,
      (start + first) | 0,
      (start + end) | 0,
      startU,
      startV,
      stepU | 0,
      stepV | 0,
      share | 0,
    );
  }
}

function layRow(
  { data, width }: Pixels,
  target: Int32Array,
  at: number,
  end: number,
  u: number,
  v: number,
  stepU: number,
  stepV: number,
  share: number,
): void {
  for (; at < end; at++, u = (u + stepU) | 0, v = (v + stepV) | 0) {
    const from = (Math.imul(v >> 16, width) + (u >> 16)) | 0;
    let pixel = data[from]!;
    const right = data[from + 1]!;
    const below = data[from + width]!;
    const across = data[from + width + 1]!;
    if ((pixel ^ right) | (pixel ^ below) | (pixel ^ across))
      pixel = mix(mix(pixel, right, (u >> 8) & 255), mix(below, across, (u >> 8) & 255), (v >> 8) & 255);
    else if (pixel === 0) continue;
    pixel = times(pixel, share);
    const under = target[at]!;
    target[at] = under === 0 ? pixel : (pixel + times(under, 256 - (pixel >>> 24))) | 0;
  }
}
