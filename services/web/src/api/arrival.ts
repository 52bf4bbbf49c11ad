import { signIn } from "./session";

export const canvasId = /^\/c\/([\w-]+)/.exec(location.pathname)?.[1];
const token = new URLSearchParams(location.hash.slice(1)).get("token");
/** For requests that cannot wait for the cookie. */
export const linkHeaders = token ? { authorization: `Bearer ${token}` } : undefined;
export const signingIn = signIn(canvasId, linkHeaders);
// It may fail before the first render, which is what shows the failure.
signingIn.catch(() => undefined);
