import { toast } from "sonner";
import type { Editor } from "./Editor";

const RESTORE_MESSAGES = {
  superseded: "Someone changed the same thing at the same time, and their value won.",
  removed: "Your edit is saved, but someone removed what you were editing.",
};

/** Tell the person when an edit of theirs did not turn out as they saw it. */
export function showNotices(editor: Editor): void {
  editor.connection.on("refused", (reason) =>
    toast.error("One edit was not saved. Your others are kept.", { description: reason, duration: 15_000 }),
  );
  editor.connection.on("restorable", ({ cause, records }) => {
    const restore = () => editor.commit(records.map((record) => ({ type: "set", ...record })));
    const id = `${cause} ${records[0]?.id}`;
    toast(RESTORE_MESSAGES[cause], {
      id,
      duration: Infinity,
      closeButton: true,
      action: { label: "Restore", onClick: restore },
    });
  });
  editor.replica.once("cacheFailed", () => {
    toast.warning("This browser cannot keep offline edits. Leave the tab open until it says Saved.");
    addEventListener("beforeunload", (event) => editor.replica.unsaved.length && event.preventDefault());
  });
}
