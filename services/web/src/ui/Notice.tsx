import { Component, type ReactNode } from "react";
import logo from "./logo.svg";

interface Props {
  title: string;
  children: ReactNode;
  action?: ReactNode;
}

/** A whole page with one message. */
export const Notice = ({ title, children, action }: Props) => (
  <main className="notice">
    <img src={logo} alt="" width={44} height={44} />
    <h1>{title}</h1>
    <p role="alert">{children}</p>
    {action}
  </main>
);

/** It fades in late, so that a quick load shows nothing. */
export const Loading = ({ children }: { children: ReactNode }) => (
  <main className="notice loading">
    <img src={logo} alt="" width={44} height={44} />
    <p role="status">{children}</p>
  </main>
);

export const ReloadButton = () => (
  <button className="button primary" onClick={() => location.reload()}>
    Try again
  </button>
);

/** Shows a message in place of the blank page that an error in rendering would leave. */
export class CrashNotice extends Component<{ children: ReactNode }> {
  override state = { crashed: false };

  static getDerivedStateFromError = () => ({ crashed: true });

  override componentDidCatch(error: Error) {
    reportError(error);
  }

  override render() {
    if (!this.state.crashed) return this.props.children;
    return (
      <Notice title="This page has stopped working" action={<ReloadButton />}>
        The cause is in the browser’s console. Edits that the server does not have yet are sent when the page reloads.
      </Notice>
    );
  }
}
