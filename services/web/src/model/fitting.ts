import { type Picture, cropOf } from "./cropping";
import { type Box, clamp, onPage, roundedBox } from "./geometry";
import type { Fields, Point } from "./records";

export const isFitted = ({ fit, zoom }: Picture) => fit !== "fill" || zoom !== 1;

/** Where the cropped part of the file lies, in the element's own coordinates. */
export function placed(image: Picture, natural: Point): Box {
  const [, , across, down] = cropOf(image);
  const [wide, high] = image.fit === "fill" ? [image.width, image.height] : [natural[0] * across, natural[1] * down];
  const scale = (image.fit === "cover" ? Math.max : Math.min)(image.width / wide, image.height / high) * image.zoom;
  const [width, height] = [wide * scale || 0, high * scale || 0];
  return { x: (image.width - width) * image.focalX, y: (image.height - height) * image.focalY, width, height };
}

/** The fields that give the same look with no fit and no zoom. */
export function asFilled(image: Picture, natural: Point): Fields {
  const [part, [x, y, across, down]] = [placed(image, natural), cropOf(image)];
  const [left, top] = [Math.max(0, part.x), Math.max(0, part.y)];
  const [width, height] = [Math.min(image.width, part.width), Math.min(image.height, part.height)];
  const [cx, cy] = onPage(image, [(left + width / 2) / (image.width || 1), (top + height / 2) / (image.height || 1)]);
  const [perX, perY] = [across / (part.width || 1), down / (part.height || 1)];
  const crop = [x + (left - part.x) * perX, y + (top - part.y) * perY, width * perX, height * perY];
  return {
    ...roundedBox({ x: cx - width / 2, y: cy - height / 2, width, height }),
    crop: crop.map((share) => clamp(share, 0, 1)),
    fit: "fill",
    zoom: 1,
  };
}
