import { request } from "./http";

export interface Session {
  user: string;
  name: string;
  kind: "human" | "agent";
  role: "viewer" | "editor" | "owner";
  canvasId: string | null;
}

export const canEdit = (session: Session) => session.kind === "human" && session.role !== "viewer";

export const currentSession = (canvas: string | undefined) => request<Session>("/api/session", { query: { canvas } });

/** Swap the token in the link, if there is one, for a cookie. The token leaves the address bar first. */
export async function signIn(canvas: string | undefined): Promise<Session> {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    history.replaceState(null, "", location.pathname + location.search);
    await request("/api/session", { method: "POST", headers: { authorization: `Bearer ${token}` } });
  }
  return currentSession(canvas);
}
