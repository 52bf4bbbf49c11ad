import { Refusal, request } from "./http";

export interface Session {
  user: string;
  name: string;
  kind: "human" | "agent";
  role: "viewer" | "editor" | "owner";
  canvasId: string | null;
  /** Where other people and agents reach the server. */
  url: string;
}

export const canEdit = (session: Session) => session.kind === "human" && session.role !== "viewer";

export const currentSession = (canvas: string | undefined) => request<Session>("/api/session", { query: { canvas } });

const DENIALS = ["UNAUTHENTICATED", "FORBIDDEN", "UNKNOWN_CANVAS"];

/**
 * Swap the token in the link, if there is one, for a cookie. The token leaves the address bar first.
 * While the server cannot answer, this browser is who it last was on this canvas, so that it can edit offline.
 */
export async function signIn(canvas: string | undefined): Promise<Session> {
  const [link, key] = [location.href, `impasto.session.${canvas ?? ""}`];
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  try {
    if (token) {
      history.replaceState(null, "", location.pathname + location.search);
      await request("/api/session", { method: "POST", headers: { authorization: `Bearer ${token}` } });
    }
    const session = await currentSession(canvas);
    localStorage.setItem(key, JSON.stringify(session));
    return session;
  } catch (error) {
    if (error instanceof Refusal && DENIALS.includes(error.code)) {
      localStorage.removeItem(key);
      throw error;
    }
    const known = localStorage.getItem(key);
    if (known) return JSON.parse(known);
    history.replaceState(null, "", link); // A reload can then try the link again.
    throw error;
  }
}
