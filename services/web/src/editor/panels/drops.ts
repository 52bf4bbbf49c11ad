import { toast } from "sonner";
import { importFiles } from "../../home/importing";
import type { Editor } from "../Editor";

/** A drawing's file is no image to put on this canvas, so it is offered as a canvas of its own, as on the home page. */
export function watchDroppedDrawings({ session }: Editor): void {
  const dropped = (event: DragEvent) => {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (!files.length || !files.every(({ name }) => /\.excalidraw$/i.test(name))) return;
    event.preventDefault();
    if (session.canvasId) return void toast("An .excalidraw file makes a new canvas, which a share link cannot do.");
    toast("An .excalidraw file makes a new canvas.", {
      duration: 15_000,
      action: { label: "Import", onClick: () => void importFiles(files, () => {}) },
    });
  };
  addEventListener("drop", dropped, { capture: true });
}
