import { post } from "../../api/http";
import { Answers } from "../Answers";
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

const BATCH = 16;
const drawings = new Answers<Drawing>(300);
const queue: Wanted[] = [];

/** The server's drawing of a subject, given as JSON. It rejects if the server cannot be reached and no copy is kept. */
export const drawingOf = (canvasId: string, content: string) => drawings.to(content, () => enqueue(canvasId, content));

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
      const answer = await post<{ drawings: Drawing[] }>(path, { subjects });
      batch.forEach(({ settle }, index) => settle.resolve(answer.drawings[index]!));
    } catch (error) {
      for (const { content, settle } of batch) {
        const kept = await recall<Drawing>(content);
        if (kept) settle.resolve(kept);
        else settle.reject(error);
      }
    }
    queue.splice(0, batch.length);
  }
}
