import { type Placed, centreOf, clamp, onPage, roundedBox } from "./geometry";
import type { Fields, Filled, Point } from "./records";

export type Picture = Filled<"image">;

const SMALLEST_SHARE = 0.01;

export const cropOf = (image: Picture) => image.crop as [x: number, y: number, across: number, down: number];

/** From a crop of the file to the same crop as it is seen on a flipped image, or back. */
function mirrored(
  { flipX, flipY }: Picture,
  [x, y, across, down]: ReturnType<typeof cropOf>,
): ReturnType<typeof cropOf> {
  return [flipX ? 1 - x - across : x, flipY ? 1 - y - down : y, across, down];
}

const seenCrop = (image: Picture) => mirrored(image, cropOf(image));

/** Where the whole file would lie if none of it were cropped. */
export function wholeOf(image: Picture): Placed {
  const [x, y, across, down] = seenCrop(image);
  const [width, height] = [image.width / (across || 1), image.height / (down || 1)];
  const [cx, cy] = onPage(image, [(0.5 - x) / (across || 1), (0.5 - y) / (down || 1)]);
  return { x: cx - width / 2, y: cy - height / 2, width, height, rotation: image.rotation };
}

/** Move the edges at the handle `[u, v]`, in the image's own directions. The picture stays where it is. */
export function trimmed(image: Picture, handle: Point, by: Point): Fields {
  const whole = wholeOf(image);
  const [[left, right], [top, bottom]] = ([0, 1] as const).map((axis): Point => {
    const [low, high] = [seenCrop(image)[axis], seenCrop(image)[axis] + seenCrop(image)[axis + 2]!];
    const share = by[axis] / ((axis ? whole.height : whole.width) || 1);
    return [
      handle[axis] === 0 ? clamp(low + share, 0, high - SMALLEST_SHARE) : low,
      handle[axis] === 1 ? clamp(high + share, low + SMALLEST_SHARE, 1) : high,
    ];
  }) as [Point, Point];
  const [width, height] = [whole.width * (right - left), whole.height * (bottom - top)];
  const [cx, cy] = onPage(whole, centreOf({ x: left, y: top, width: right - left, height: bottom - top }));
  return {
    ...roundedBox({ x: cx - width / 2, y: cy - height / 2, width, height }),
    crop: shares(mirrored(image, [left, top, right - left, bottom - top])),
  };
}

/** Move the picture behind its window. */
export function slid(image: Picture, [dx, dy]: Point): Fields {
  const [[x, y, across, down], whole] = [seenCrop(image), wholeOf(image)];
  return {
    crop: shares(
      mirrored(image, [
        clamp(x - dx / (whole.width || 1), 0, 1 - across),
        clamp(y - dy / (whole.height || 1), 0, 1 - down),
        across,
        down,
      ]),
    ),
  };
}

const shares = (values: number[]) => values.map((value) => clamp(Math.round(value * 1e5) / 1e5, 0, 1));
