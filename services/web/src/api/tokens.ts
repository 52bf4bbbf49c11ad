import { post, request } from "./http";

export interface Grant {
  name: string;
  kind: "human" | "agent";
  role: "viewer" | "editor" | "owner";
  maturity?: "STUDENT" | "INTERN" | "SUPERVISED" | "AUTONOMOUS" | null;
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

export const revokeToken = (id: string, canvas?: string) =>
  request(`/api/tokens/${id}`, { method: "DELETE", query: { canvas } });
