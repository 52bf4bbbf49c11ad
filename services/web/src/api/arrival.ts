import { signIn } from "./session";

export const canvasId = /^\/c\/([\w-]+)/.exec(location.pathname)?.[1];
export const signingIn = signIn(canvasId);
// It may fail before the first render, which is what shows the failure.
signingIn.catch(() => undefined);
