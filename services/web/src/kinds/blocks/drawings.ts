import { post } from "../../api/http";
import { recall } from "../shelf";

type Shares = [x: number, y: number, width: number, height: number];

/** An SVG or one of the canvas's images, at fractions of the subject's box. */
export type Part = { box: Shares } & ({ svg: string } | { src: string; focus: number[]; corners: number[] });

export interface Drawing {
  parts: Part[];
  /** A backdrop's average. */
  color?: string | null;
}

interface Wanted {
  canvasId: string;
  content: string;
  settle: PromiseWithResolvers<Drawing>;
}

const [KEPT, BATCH] = [300, 16];
const known = new Map<string, Promise<Drawing>>();
const queue: Wanted[] = [];

/** Shown as an image, an SVG can neither run nor fetch. */
export const svgUrl = (svg: string) => `data:image/svg+xml,${encodeURIComponent(svg)}`;

/** The server's drawing of a subject, given as JSON. It rejects if the server cannot be reached and no copy is kept. */
export function drawingOf(canvasId: string, content: string): Promise<Drawing> {
  const drawing = known.get(content) ?? enqueue(canvasId, content);
  known.delete(content);
  known.set(content, drawing);
  if (known.size > KEPT) known.delete(known.keys().next().value!);
  return drawing;
}

function enqueue(canvasId: string, content: string): Promise<Drawing> {
  const settle = Promise.withResolvers<Drawing>();
  if (queue.push({ canvasId, content, settle }) === 1) setTimeout(drain);
  return settle.promise;
}

/** One request at a time, for all that is waiting by then. */
async function drain(): Promise<void> {
  while (queue.length) {
    const batch = queue.slice(0, BATCH);
    try {
      const subjects = batch.map(({ content }) => JSON.parse(content));
      const path = `/api/canvases/${batch[0]!.canvasId}/drawings`;
      const { drawings } = await post<{ drawings: Drawing[] }>(path, { subjects });
      batch.forEach(({ settle }, index) => settle.resolve(drawings[index]!));
    } catch (error) {
      for (const { content, settle } of batch) {
        const kept = await recall<Drawing>(content);
        if (kept) settle.resolve(kept);
        else {
          known.delete(content);
          settle.reject(error);
        }
      }
    }
    queue.splice(0, batch.length);
  }
}
