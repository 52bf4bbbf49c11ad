import type { ViewProps } from "./view";

export const Image = ({ element, canvasId }: ViewProps<"image">) => (
  <img
    className="picture"
    src={`/api/canvases/${canvasId}/files/${element.src}`}
    alt={element.name}
    draggable={false}
  />
);
