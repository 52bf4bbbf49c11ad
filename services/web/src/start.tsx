import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { declareFonts } from "./ui/fonts";
import "./ui/theme";
import "./ui/base.css";

declareFonts();
// A link that differs only in its token does not load the page again by itself.
addEventListener("hashchange", () => location.hash.includes("token=") && location.reload());

createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
