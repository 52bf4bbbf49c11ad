export const KEPT_PICTURES = /^\/api\/canvases\/[^/]+\/files\//;

const isKept = (path: string) => path.startsWith("/fonts/") || KEPT_PICTURES.test(path);

/** Start the service worker. Browsers allow one only on https and on localhost. */
export function keepForOffline(): void {
  const workers = navigator.serviceWorker as ServiceWorkerContainer | undefined;
  if (!workers) return;
  if (!workers.controller) workers.addEventListener("controllerchange", askAgain(), { once: true });
  // This fails while the server is down, and the worker that is already there carries on.
  workers.register("/sw.js").catch(() => undefined);
}

/** On a first visit, some requests pass before the worker is there. Gives a function that repeats them through it. */
function askAgain(): () => void {
  const missed = new Set<string>();
  let since = Infinity;
  const repeat = () => {
    for (const url of missed) fetch(url).catch(() => undefined);
    missed.clear();
  };
  new PerformanceObserver((entries) => {
    for (const { name, startTime } of entries.getEntries()) {
      if (startTime < since && isKept(new URL(name).pathname)) missed.add(name);
    }
    if (since < Infinity) repeat();
  }).observe({ type: "resource", buffered: true });
  return () => {
    since = performance.now();
    repeat();
  };
}
