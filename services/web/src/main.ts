/** The page's first script. It is small, so that signing in and syncing go on while the rest loads. */
import { canvasId, linkHeaders, signingIn } from "./api/arrival";
import { request } from "./api/http";

async function begin(id: string): Promise<void> {
  const preparing = request(`/api/canvases/${id}/document`, { method: "POST", headers: linkHeaders });
  const syncing = import("./sync/early");
  void window.indexedDB?.databases?.().catch(() => undefined); // The browser is slow to start its store.
  await Promise.all([preparing, syncing.then(async ({ linkTo }) => linkTo(id, await signingIn))]);
}

if (canvasId) begin(canvasId).catch(() => undefined); // The editor says what is wrong, once it is there.
void import("./start");
