import { type Picture, slid, trimmed } from "../../model/cropping";
import { between, rotated } from "../../model/geometry";
import type { Point } from "../../model/records";
import type { Editor } from "../Editor";
import type { Gesture, Pointer } from "./gesture";
import { reshaping } from "./previewing";

/** Drag an edge of the crop or, with no handle, the picture behind it. */
export function crop(editor: Editor, start: Pointer, image: Picture, handle: Point | undefined): Gesture {
  return reshaping(editor, [image], ({ page }) => {
    const by = rotated(between(start.page, page), [0, 0], -image.rotation);
    return { fields: () => (handle ? trimmed(image, handle, by) : slid(image, by)) };
  });
}
