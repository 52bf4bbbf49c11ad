import { type CSSProperties, useEffect, useState } from "react";
import { imageUrl } from "../editor/Uploads";
import { set } from "../editor/actions";
import { useEditor, useEditorState } from "../editor/context";
import { type Picture, cropOf } from "../model/cropping";
import { asFilled, isFitted, placed } from "../model/fitting";
import type { Point } from "../model/records";
import type { ViewProps } from "./view";

const [FIRST_RETRY_MS, LAST_RETRY_MS] = [500, 30_000];

export function Image({ element, canvasId }: ViewProps<"image">) {
  const [failures, setFailures] = useState(0);
  const [isMissing, setMissing] = useState(false);
  const [natural, setNatural] = useState<Point>();
  // An image that someone added offline can arrive after its element.
  useEffect(() => {
    if (!isMissing) return;
    const retry = () => (setFailures(failures + 1), setMissing(false));
    const timer = setTimeout(retry, Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures));
    return () => clearTimeout(timer);
  }, [isMissing, failures]);
  useFilledWhileCropped(element, natural);

  const [x, y, across, down] = cropOf(element);
  const whole = { width: `${100 / across}%`, height: `${100 / down}%`, translate: `${-100 * x}% ${-100 * y}%` };
  const shows = element.src && !isMissing;
  return (
    <div className="picture-window" data-missing={!shows}>
      {shows && (
        <div className="picture-window" style={fitting(element, natural)}>
          <img
            className="picture"
            style={whole}
            src={imageUrl(canvasId, element.src)}
            alt={element.name}
            draggable={false}
            onLoad={({ currentTarget: { naturalWidth, naturalHeight } }) => setNatural([naturalWidth, naturalHeight])}
            onError={() => setMissing(true)}
          />
        </div>
      )}
    </div>
  );
}

function fitting(image: Picture, natural: Point | undefined): CSSProperties | undefined {
  if (!isFitted(image)) return;
  if (!natural) return { visibility: "hidden" };
  const { x, y, width, height } = placed(image, natural);
  return { width, height, translate: `${x}px ${y}px` };
}

/** The crop handles work on a picture that fills its box, so a fitted one first becomes the crop that looks the same. */
function useFilledWhileCropped(image: Picture, natural: Point | undefined): void {
  const editor = useEditor();
  const isCropped = useEditorState(({ cropping }) => cropping === image.id);
  useEffect(() => {
    if (isCropped && natural && isFitted(image)) editor.commit([set(image.id, asFilled(image, natural))]);
  }, [editor, image, isCropped, natural]);
}
