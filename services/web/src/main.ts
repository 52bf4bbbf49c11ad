/** The page's first script. It is small, so that signing in and syncing go on while the rest loads. */
import { canvasId, signingIn } from "./api/arrival";
import { post } from "./api/http";

async function begin(id: string): Promise<void> {
  const syncing = import("./sync/early");
  void window.indexedDB?.databases?.().catch(() => undefined); // The browser is slow to start its store.
  const session = await signingIn;
  const preparing = post(`/api/canvases/${id}/document`, {});
  await Promise.all([preparing, syncing.then(({ linkTo }) => linkTo(id, session))]);
}

if (canvasId) begin(canvasId).catch(() => undefined); // The editor says what is wrong, once it is there.
void import("./start");
