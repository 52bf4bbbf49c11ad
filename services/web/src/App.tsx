import { Tooltip } from "radix-ui";
import { useEffect, useState } from "react";
import { Toaster } from "sonner";
import { AgentsPage } from "./access/AgentsPage";
import { canvasId, signingIn } from "./api/arrival";
import { Refusal, messageOf } from "./api/http";
import type { Session } from "./api/session";
import { AuditPage } from "./audit/AuditPage";
import { EditorPage } from "./editor/EditorPage";
import { Home } from "./home/Home";
import { CrashNotice, Loading, Notice, ReloadButton } from "./ui/Notice";
import { useTheme } from "./ui/theme";

export function App() {
  const [session, setSession] = useState<Session>();
  const [error, setError] = useState<unknown>();
  useEffect(() => void signingIn.then(setSession, setError), []);

  if (error) return <SignInFailure error={error} />;
  if (!session) return <Loading>Signing in…</Loading>;
  return (
    <Tooltip.Provider delayDuration={400} disableHoverableContent>
      <CrashNotice>
        <Page session={session} />
      </CrashNotice>
      <Toasts />
    </Tooltip.Provider>
  );
}

function Page({ session }: { session: Session }) {
  if (canvasId) return <EditorPage canvasId={canvasId} session={session} />;
  if (location.pathname.startsWith("/audit")) return <AuditPage session={session} />;
  return location.pathname.startsWith("/agents") ? <AgentsPage session={session} /> : <Home session={session} />;
}

function Toasts() {
  const theme = useTheme().isDark ? "dark" : "light";
  return <Toaster position="bottom-center" offset={76} mobileOffset={{ bottom: 76 }} theme={theme} />;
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
  const isMissing = error instanceof Refusal && error.code === "UNKNOWN_CANVAS";
  const home = (
    <a className="button primary" href="/">
      All canvases
    </a>
  );
  return (
    <Notice title="This page cannot be opened" action={isMissing ? home : <ReloadButton />}>
      {messageOf(error)}
    </Notice>
  );
}
