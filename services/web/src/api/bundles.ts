import { toast } from "sonner";
import type { Made } from "./canvases";
import { messageOf, request, requestFile } from "./http";

export const BUNDLE_SUFFIX = ".impasto";

export const openBundle = (file: File) => request<Made>("/api/bundles", { method: "POST", body: file });

export function downloadBundle(canvasId: string, name: string): void {
  const saving = requestFile(`/api/canvases/${canvasId}/bundle`).then((file) => {
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href, download: name + BUNDLE_SUFFIX }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
  toast.promise(saving, {
    loading: `Packing the history of “${name}”…`,
    success: "Saved. The bundle holds all that was ever on the canvas, removed things too.",
    error: messageOf,
  });
}
