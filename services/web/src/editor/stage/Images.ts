import { imageUrl } from "../Uploads";

/** A canvas's images, for painting. */
export class Images {
  private readonly asked = new Map<string, HTMLImageElement>();

  constructor(
    private readonly canvasId: string,
    private readonly onload?: () => void,
  ) {}

  get size(): number {
    return this.asked.size;
  }

  /** Nothing until it has loaded. */
  get(src: string): HTMLImageElement | undefined {
    if (src && !this.asked.has(src))
      this.asked.set(src, Object.assign(new Image(), { src: imageUrl(this.canvasId, src), onload: this.onload }));
    const image = this.asked.get(src);
    return image?.complete && image.naturalWidth ? image : undefined;
  }
}
