import { toast } from "sonner";
import { create } from "zustand";
import { Refusal, callTool } from "../../api/http";
import type { Editor } from "../../editor/Editor";
import { told } from "../../ui/told";

/** Rises when this tab has changed the library. */
export const useLibraryVersion = create(() => 0);
export const libraryChanged = () => useLibraryVersion.setState((version) => version + 1, true);

/** One of the same name and author is replaced only if the person says so. */
export async function importComponent(editor: Editor, yaml: string, replace = false): Promise<void> {
  const importing = callTool<"import_component", { name: string }>("import_component", {
    canvasId: editor.canvasId,
    yaml,
    replace,
  }).catch((error) => {
    if (replace || !(error instanceof Refusal && error.code === "DUPLICATE_ID")) throw error;
    const action = { label: "Replace", onClick: () => void importComponent(editor, yaml, true) };
    toast(error.reason, { action, duration: 15_000, style: { pointerEvents: "auto" } });
  });
  const answer = await told(importing);
  if (!answer) return;
  toast.success(`${answer.name} is in the library.`);
  libraryChanged();
}
