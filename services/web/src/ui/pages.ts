import type { ComponentType } from "react";
import type { Session } from "../api/session";

const found = import.meta.glob<ComponentType<{ session: Session }>>("../pages/*/page.tsx", {
  eager: true,
  import: "default",
});

/** The default export of pages/NAME/page.tsx is the page at /NAME. The server lists the names too. */
export const pageAt = (path: string) => found[`../pages/${path.split("/")[1]}/page.tsx`];
