import type { Actor, Call, Turn, TurnDetails } from "../../api/history";
import { request } from "../../api/http";
import type { Box } from "../../model/geometry";
import type { Fields } from "../../model/records";

export interface Timeline {
  latest: number;
  names: { revision: number; name: string }[];
  /** Who made evenly spaced revisions. */
  authors: { revision: number; actor: Actor }[];
}

/** One revision, summed up like a turn. Its `id` is that of its turn. */
export type Step = Turn;

export interface StepDetails extends TurnDetails {
  /** The calls up to the next revision, which changed nothing. */
  after: Call[];
  moreAfter: boolean;
}

export interface Steps {
  steps: Step[];
  undone: string[];
}

export interface Difference {
  change: "added" | "changed" | "removed";
  id: string;
  root?: string;
  kind?: string;
  title: string;
  page?: string;
  box?: Box;
  before?: Fields;
  after?: Fields;
}

export interface Comparison extends Record<Difference["change"], number> {
  from: number;
  to: number;
  differences: Difference[];
}

export interface Write {
  revision: number;
  time: number;
  actor: string;
  turnId: string;
  turnLabel?: string;
  tool?: string;
  approvedBy?: string;
  fields: string[];
  created?: boolean;
}

type Patch = Record<string, Record<string, Fields | null>>;

const MOST_DIFFERENCES = 500;

function get<Answer>(canvas: string, path: string, numbers: Record<string, number | string | undefined> = {}) {
  const query = Object.fromEntries(Object.entries(numbers).map(([name, value]) => [name, value?.toString()]));
  return request<Answer>(`/api/canvases/${canvas}/${path}`, { query });
}

export const readTimeline = (canvas: string) => get<Timeline>(canvas, "timeline");

export const listSteps = (canvas: string, after: number, limit: number) =>
  get<Steps>(canvas, "revisions", { after, limit });

export const readStep = (canvas: string, revision: number) => get<StepDetails>(canvas, `revisions/${revision}`);

/** All the records of a revision, or those that differ from `since`. */
export const readRecords = async (canvas: string, revision: number, since?: number) =>
  (await get<{ records: Patch }>(canvas, `revisions/${revision}/records`, { since })).records;

export const compare = (canvas: string, from: number, to: number) =>
  get<Comparison>(canvas, "diff", { from, to, limit: MOST_DIFFERENCES });

export async function listWrites(canvas: string, element: string, at?: number): Promise<Write[]> {
  const writes: Write[] = [];
  let cursor: string | undefined;
  do {
    const page: { writes: Write[]; nextCursor?: string } = await get(canvas, "authors", { element, at, cursor });
    writes.push(...page.writes);
    cursor = page.nextCursor;
  } while (cursor);
  return writes;
}
