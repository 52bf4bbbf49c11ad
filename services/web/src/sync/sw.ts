/** The service worker. With it a canvas that this browser has opened opens again while the server is down. */
import { clientsClaim } from "workbox-core";
import { ExpirationPlugin } from "workbox-expiration";
import { PrecacheFallbackPlugin, precacheAndRoute } from "workbox-precaching";
import { registerRoute } from "workbox-routing";
import { NetworkFirst, NetworkOnly } from "workbox-strategies";
import { KEPT_PICTURES } from "./offline";

declare const self: { __WB_MANIFEST: string[]; skipWaiting(): Promise<void> };

const PAGES = /^\/($|agents$|c\/)/;
const PATIENCE_SECONDS = 4;

/** A proxy in front of a server that is down answers for it. */
const outage = {
  async fetchDidSucceed({ response }: { response: Response }) {
    if (response.status >= 500) throw new Error("The server is down.");
    return response;
  },
};

/** The server is always asked first, and what it refuses is forgotten, so a revoked token sees no more than before. */
const remembered = (cacheName: string, maxEntries: number) =>
  new NetworkFirst({
    cacheName,
    networkTimeoutSeconds: PATIENCE_SECONDS,
    plugins: [
      outage,
      new ExpirationPlugin({ maxEntries, purgeOnQuotaError: true }) as object,
      {
        async cacheWillUpdate({ request, response }) {
          if (!response.ok) await (await caches.open(cacheName)).delete(request);
          return response.ok ? response : null;
        },
      },
    ],
  });

void self.skipWaiting();
clientsClaim();
precacheAndRoute(self.__WB_MANIFEST);
registerRoute(
  ({ request, url }) => request.mode === "navigate" && PAGES.test(url.pathname),
  new NetworkOnly({
    networkTimeoutSeconds: PATIENCE_SECONDS,
    plugins: [outage, new PrecacheFallbackPlugin({ fallbackURL: "/c/offline" })],
  }),
);
registerRoute(({ url }) => url.pathname.startsWith("/fonts/"), remembered("fonts", 100));
registerRoute(({ url }) => KEPT_PICTURES.test(url.pathname), remembered("pictures", 2000));
