import { Refusal, post } from "../api/http";
import { DEFAULTS } from "../generated/model";
import type { Filled } from "../model/records";
import { svgUrl } from "../ui/urls";
import { Answers } from "./Answers";
import { keep, recall } from "./shelf";

export type FigureElement = Filled<"math"> | Filled<"diagram">;
export interface Picture {
  url: string;
  width: number;
  height: number;
}
/** Why the source cannot be drawn. */
export interface Fault {
  reason: string;
  hint: string;
}

const pictures = new Answers<Picture | Fault>(300);

export const contentOf = (element: FigureElement) =>
  JSON.stringify({ kind: element.kind, text: element.text, color: "color" in element ? element.color : undefined });

/** The server's drawing, asked for once for each content. It rejects while the server cannot be reached. */
export function pictureOf(canvasId: string, element: FigureElement): Promise<Picture | Fault> {
  const content = contentOf(element);
  return pictures.to(content, () => drawn(canvasId, content));
}

async function drawn(canvasId: string, content: string): Promise<Picture | Fault> {
  type Answer = { svg: string; width: number; height: number };
  try {
    const { svg, width, height } = await post<Answer>(`/api/canvases/${canvasId}/figures`, JSON.parse(content));
    const picture = { url: svgUrl(svg), width, height };
    void keep(content, picture);
    return picture;
  } catch (error) {
    if (error instanceof Refusal && /^(INVALID|TOO_|WORKER)/.test(error.code))
      return { reason: error.reason, hint: error.hint };
    const kept = await recall<Picture>(content);
    if (kept) return kept;
    throw error;
  }
}

/** How much larger than its picture an element is. Sizes are rounded up, and that must not add up over edits. */
export function scaleOf(element: FigureElement, picture: Picture | undefined): number {
  const natural = element.kind === "math" ? element.fontSize / DEFAULTS.math.fontSize : 1;
  if (!picture) return natural;
  const room = (side: "width" | "height") => Math.max(element[side] - 2 * element.padding, 1) / picture[side];
  const scale = Math.min(room("width"), room("height"));
  return Math.abs(scale / natural - 1) < 0.05 ? natural : scale;
}

export const sizeFor = ({ padding }: FigureElement, picture: Picture, scale: number) => ({
  width: Math.ceil(picture.width * scale) + 2 * padding,
  height: Math.ceil(picture.height * scale) + 2 * padding,
});
