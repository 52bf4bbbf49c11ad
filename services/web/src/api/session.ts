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

export const makesAgents = ({ kind, role }: Session) => kind === "human" && role === "owner";

export const currentSession = (canvas: string | undefined, headers?: HeadersInit) =>
  request<Session>("/api/session", { query: { canvas }, headers });

export const isDenial = (error: unknown): error is Refusal =>
  error instanceof Refusal && ["UNAUTHENTICATED", "FORBIDDEN", "UNKNOWN_CANVAS"].includes(error.code);

/**
 * Swap the link's token, if `headers` has one, for a cookie. The token leaves the address bar first.
 * While the server cannot answer, this browser is who it last was on this canvas, so that it can edit offline.
 */
export async function signIn(canvas: string | undefined, headers: HeadersInit | undefined): Promise<Session> {
  const [link, key] = [location.href, `impasto.session.${canvas ?? ""}`];
  try {
    if (headers) history.replaceState(null, "", location.pathname + location.search);
    const [, session] = await Promise.all([
      headers && request("/api/session", { method: "POST", headers }),
      currentSession(canvas, headers),
    ]);
    localStorage.setItem(key, JSON.stringify(session));
    return session;
  } catch (error) {
    if (isDenial(error)) {
      localStorage.removeItem(key);
      throw error;
    }
    const known = localStorage.getItem(key);
    if (known) return JSON.parse(known);
    history.replaceState(null, "", link); // A reload can then try the link again.
    throw error;
  }
}
