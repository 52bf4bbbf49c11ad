import type { Editor } from "../Editor";

/**
 * A tab that is closed while offline leaves its edits in the cache. The next tab to open sends them, and so does one
 * that stayed open, once it is the last: a tab that is still there may yet undo or remake its own.
 */
export function watchLeftovers({ connection, replica, uploads, session, canvasId }: Editor): void {
  // Browsers have locks only on https and localhost.
  if (!navigator.locks) return;
  const name = `impasto/${session.user}/${canvasId}`;
  void navigator.locks.request(name, { mode: "shared" }, () => new Promise(() => {}));

  let wasOffline = false;
  connection.on("status", async (status) => {
    wasOffline ||= status === "offline";
    if (status !== "saved" || !wasOffline) return;
    wasOffline = false;
    const { held = [] } = await navigator.locks.query();
    if (held.filter((lock) => lock.name === name).length > 1) return;
    await Promise.all([replica.takeLeftovers(), uploads.load()]);
    await uploads.sendWaiting();
  });
}
