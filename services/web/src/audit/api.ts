import { request } from "../api/http";

export interface Call {
  id: string;
  time: string;
  tool: string;
  ok: boolean;
  actor: { user: string; name: string; kind: "human" | "agent"; instance: string };
  canvasId: string | null;
  session_id: string | null;
  user_id: string | null;
  turnId: string | null;
  revision: number | null;
  code?: string;
  reason?: string;
  approvedBy?: string;
  milliseconds?: number | null;
  arguments: string;
}

export const FILTERS = ["user", "agent", "session_id", "canvasId", "tool", "outcome", "since", "until"] as const;
export type Filters = Partial<Record<(typeof FILTERS)[number], string>>;

/** The first `pages` pages, as one. */
export async function listCalls(filters: Filters, pages: number, signal: AbortSignal) {
  const calls: Call[] = [];
  let cursor: string | undefined;
  do {
    const query = { ...filters, cursor };
    const page = await request<{ calls: Call[]; nextCursor?: string }>("/api/audit", { query, signal });
    calls.push(...page.calls);
    cursor = page.nextCursor;
  } while (cursor && --pages);
  return { calls, hasMore: Boolean(cursor) };
}
