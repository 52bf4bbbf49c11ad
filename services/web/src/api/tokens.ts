import { post, request } from "./http";

export type Maturity = "STUDENT" | "INTERN" | "SUPERVISED" | "AUTONOMOUS";

export interface Level {
  maturity?: Maturity | null;
  confidence?: number | null;
}

export interface Grant extends Level {
  name: string;
  kind: "human" | "agent";
  role: "viewer" | "editor" | "owner";
  canvasId?: string | null;
}

export interface Token extends Grant {
  id: string;
  created: number;
}

// `canvas` is the page's, by which the server finds a share link's cookie.

export const makeToken = (grant: Grant, canvas?: string) =>
  post<Token & { token: string }>("/api/tokens", grant, { canvas });

export const listTokens = async (canvas?: string) =>
  (await request<{ tokens: Token[] }>("/api/tokens", { query: { canvas } })).tokens.sort(
    (a, b) => b.created - a.created,
  );

export const setLevel = (id: string, level: Level) =>
  request(`/api/tokens/${id}`, {
    method: "PATCH",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(level),
  });

export const revokeToken = (id: string, canvas?: string) =>
  request(`/api/tokens/${id}`, { method: "DELETE", query: { canvas } });
