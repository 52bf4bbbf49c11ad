import type { Editor } from "../../editor/Editor";
import type { Feature } from "../../editor/features";
import { showElements } from "../../editor/framing";

/** A longer address is of no use as a link, and a server or proxy may refuse it. */
const MOST_CHARACTERS = 2000;
const RETRY_MS = 1000;

/** The address names the page and the selection, so that a reload or a link comes back to them. */
function start(editor: Editor): void {
  const asked = new URLSearchParams(location.search);
  let isRestored = !asked.has("page") && !asked.has("select");
  let retry: number | undefined;

  function restore(): void {
    const { elements } = editor.replica.records;
    const [page, ids] = [asked.get("page"), asked.getAll("select")];
    const hasPage = editor.state.pages.some(({ id }) => id === page);
    // This browser's copy may be older than the link.
    if (editor.state.status === "connecting" && !((hasPage || !page) && ids.every((id) => elements.has(id)))) return;
    isRestored = true;
    if (hasPage) editor.set({ page: page! });
    showElements(editor, ids);
    editor.set({ selection: ids.filter((id) => editor.element(id)) });
  }

  function write(): void {
    const [{ page, pages, selection }, address] = [editor.state, new URL(location.href)];
    const { searchParams: query } = address;
    query.delete("page");
    query.delete("select");
    if (page !== pages[0]?.id) query.set("page", page);
    if (selection.join("&select=").length <= MOST_CHARACTERS) for (const id of selection) query.append("select", id);
    if (address.href === location.href) return;
    // Browsers allow only so many changes in ten seconds. Safari then throws, and the others do nothing.
    clearTimeout(retry);
    retry = setTimeout(write, RETRY_MS);
    try {
      history.replaceState(history.state, "", address);
    } catch {
      return;
    }
  }

  editor.store.subscribe(({ loaded, page, selection, marquee }, before) => {
    if (!loaded) return;
    // After the editor's own listeners, which fit the camera to a page that has just loaded.
    if (!isRestored) return queueMicrotask(() => isRestored || restore());
    if (!marquee && (page !== before.page || selection !== before.selection || before.marquee)) write();
  });
}

export default { start } satisfies Feature;
