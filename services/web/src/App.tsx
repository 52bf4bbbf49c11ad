import { Tooltip } from "radix-ui";
import { useEffect, useState } from "react";
import { Toaster } from "sonner";
import { Refusal, messageOf } from "./api/http";
import { type Session, signIn } from "./api/session";
import { EditorPage } from "./editor/EditorPage";
import { Home } from "./home/Home";
import { Notice } from "./ui/Notice";

const canvasId = /^\/c\/([\w-]+)/.exec(location.pathname)?.[1];
const signingIn = signIn(canvasId);

export function App() {
  const [session, setSession] = useState<Session>();
  const [error, setError] = useState<unknown>();
  useEffect(() => void signingIn.then(setSession, setError), []);

  if (error) return <SignInFailure error={error} />;
  if (!session) return null;
  return (
    <Tooltip.Provider delayDuration={400}>
      {canvasId ? <EditorPage canvasId={canvasId} session={session} /> : <Home session={session} />}
      <Toaster position="bottom-center" offset={76} toastOptions={{ className: "toast" }} />
    </Tooltip.Provider>
  );
}

function SignInFailure({ error }: { error: unknown }) {
  if (error instanceof Refusal && error.code === "UNAUTHENTICATED") {
    return (
      <Notice title="Open your sign-in link">
        The server printed it when it started, and <code>impasto link</code> prints it again. If someone shared a canvas
        with you, ask them for a new link.
      </Notice>
    );
  }
  return (
    <Notice title="This page cannot be opened">{error instanceof Refusal ? error.reason : messageOf(error)}</Notice>
  );
}
