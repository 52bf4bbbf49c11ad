import { toast } from "sonner";
import { saveFile } from "../ui/saveFile";
import type { Made } from "./canvases";
import { messageOf, request, requestFile } from "./http";

export const BUNDLE_SUFFIX = ".impasto";

export const openBundle = (file: File) => request<Made>("/api/bundles", { method: "POST", body: file });

export function downloadBundle(canvasId: string, name: string): void {
  const saving = requestFile(`/api/canvases/${canvasId}/bundle`).then((file) => saveFile(file, name + BUNDLE_SUFFIX));
  toast.promise(saving, {
    loading: `Packing the history of “${name}”…`,
    success: "Saved. The bundle holds all that was ever on the canvas, removed things too.",
    error: messageOf,
  });
}
