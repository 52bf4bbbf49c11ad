import { useEffect, useState } from "react";
import { imageUrl } from "../editor/Uploads";
import { cropOf } from "../model/cropping";
import type { ViewProps } from "./view";

const [FIRST_RETRY_MS, LAST_RETRY_MS] = [500, 30_000];

export function Image({ element, canvasId }: ViewProps<"image">) {
  const [failures, setFailures] = useState(0);
  const [isMissing, setMissing] = useState(false);
  // An image that someone added offline can arrive after its element.
  useEffect(() => {
    if (!isMissing) return;
    const retry = () => (setFailures(failures + 1), setMissing(false));
    const timer = setTimeout(retry, Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** failures));
    return () => clearTimeout(timer);
  }, [isMissing, failures]);

  const [x, y, across, down] = cropOf(element);
  const whole = { width: `${100 / across}%`, height: `${100 / down}%`, translate: `${-100 * x}% ${-100 * y}%` };
  const shows = element.src && !isMissing;
  return (
    <div className="picture-window" data-missing={!shows}>
      {shows && (
        <img
          className="picture"
          style={whole}
          src={imageUrl(canvasId, element.src)}
          alt={element.name}
          draggable={false}
          onError={() => setMissing(true)}
        />
      )}
    </div>
  );
}
