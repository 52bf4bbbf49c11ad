import { useEffect, useState } from "react";
import { post } from "../../api/http";
import type { HtmlFields } from "../../generated/model";
import { Answers } from "../Answers";

export type Code = Pick<HtmlFields, "html" | "css" | "js" | "allowScripts" | "icons">;

/** A variable of a block's CSS or script. */
export interface Control {
  name: string;
  type: string;
  value: unknown;
  min?: number;
  max?: number;
  step?: number;
  unit?: string;
}

/** What the server makes of a block's code. Its pictures use the same. */
export interface Prepared {
  page: { fonts: { url: string }[] };
  controls: Control[];
  actions: string[];
  problems: string[];
  families: string[];
}

const [KEPT_PAGES, RETRY_MS] = [100, 3000];
const FORGOTTEN = "impasto:html-pages-forgotten";
const pages = new Answers<Prepared>(KEPT_PAGES);
const files = new Map<string, Promise<Blob | undefined>>();

export function prepare(canvasId: string, { html, css, js, allowScripts, icons }: Code): Promise<Prepared> {
  const code = { html, css, js, allowScripts, icons };
  return pages.to(JSON.stringify(code), () => post(`/api/canvases/${canvasId}/html/page`, code));
}

/** A family has been fetched, so a page may now have other fonts. */
export function forgetPages(): void {
  pages.clear();
  dispatchEvent(new Event(FORGOTTEN));
}

/** The last answer stays while the next is on its way, or the server is away. */
export function usePrepared(canvasId: string, { html, css, js, allowScripts, icons }: Code): Prepared | undefined {
  const [prepared, setPrepared] = useState<Prepared>();
  useEffect(() => {
    let [isCurrent, timer] = [true, 0];
    const ask = () =>
      prepare(canvasId, { html, css, js, allowScripts, icons }).then(
        (answer) => isCurrent && setPrepared(answer),
        () => isCurrent && (timer = setTimeout(ask, RETRY_MS)),
      );
    void ask();
    addEventListener(FORGOTTEN, ask);
    return () => ((isCurrent = false), clearTimeout(timer), removeEventListener(FORGOTTEN, ask));
  }, [canvasId, html, css, js, allowScripts, icons]);
  return prepared;
}

/** A frame can fetch nothing, so it is handed its fonts. */
export async function withFiles(page: Prepared["page"]) {
  const urls = [...new Set(page.fonts.map(({ url }) => url))];
  for (const url of urls.filter((url) => !files.has(url))) {
    const loading = fetch(url).then((response) => (response.ok ? response.blob() : Promise.reject(response)));
    files.set(
      url,
      loading.catch(() => void files.delete(url)),
    );
  }
  return {
    ...page,
    files: Object.fromEntries(await Promise.all(urls.map(async (url) => [url, await files.get(url)]))),
  };
}
