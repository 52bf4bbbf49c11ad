/** The server's drawings, kept under the hash of what they show, for a tab that opens offline. Plain HTTP has no such store. */

const KEPT = 300;

async function shelf(content: string): Promise<[Cache, string]> {
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(content)));
  return [await caches.open("impasto-figures"), `/figures/${hash.join("-")}`];
}

export const keep = (content: string, drawing: object) =>
  shelf(content)
    .then(async ([cache, path]) => {
      await cache.put(path, Response.json(drawing));
      await Promise.all((await cache.keys()).slice(0, -KEPT).map((old) => cache.delete(old)));
    })
    .catch(() => {});

export const recall = <Drawing>(content: string): Promise<Drawing | undefined> =>
  shelf(content)
    .then(async ([cache, path]) => (await cache.match(path))?.json())
    .catch(() => {});
