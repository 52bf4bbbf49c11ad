import type { ReactNode } from "react";
import logo from "./logo.svg";

/** A whole page with one message. */
export const Notice = ({ title, children }: { title: string; children: ReactNode }) => (
  <main className="notice" role="alert">
    <img src={logo} alt="" width={40} height={40} />
    <h1>{title}</h1>
    <p>{children}</p>
  </main>
);
