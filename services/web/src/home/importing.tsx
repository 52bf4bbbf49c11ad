import { Upload } from "lucide-react";
import { useEffect, useState } from "react";
import { toast } from "sonner";
import { BUNDLE_SUFFIX, openBundle } from "../api/bundles";
import { type Made, importFile } from "../api/canvases";
import { messageOf } from "../api/http";
import { Empty } from "../ui/Empty";

const WARNINGS_SHOWN = 3;

export const openCanvas = ({ canvasId }: Made) => location.assign(`/c/${canvasId}`);

/** A single file that came through whole opens at once. Otherwise the list stays, so that the messages can be read. */
export async function importFiles(files: File[], changed: () => void): Promise<void> {
  for (const file of files) {
    const id = toast.loading(`Importing ${file.name}…`);
    try {
      const made = await (file.name.toLowerCase().endsWith(BUNDLE_SUFFIX) ? openBundle : importFile)(file);
      const warnings = made.warnings ?? [];
      const more = warnings.length > WARNINGS_SHOWN ? ` And ${warnings.length - WARNINGS_SHOWN} more.` : "";
      toast(`Imported ${file.name}`, {
        id,
        description: warnings.slice(0, WARNINGS_SHOWN).join(" ") + more,
        duration: warnings.length ? 30_000 : undefined,
        action: { label: "Open", onClick: () => openCanvas(made) },
      });
      if (files.length === 1 && !warnings.length) openCanvas(made);
      else changed();
    } catch (error) {
      toast.error(`${file.name} was not imported`, { id, description: messageOf(error), duration: 15_000 });
    }
  }
}

/** The whole window takes files. */
export function DropZone({ onFiles }: { onFiles: (files: File[]) => void }) {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: "dragover" | "dragleave" | "drop", handle: (event: DragEvent) => void) =>
      addEventListener(
        type,
        (event) => event.dataTransfer?.types.includes("Files") && (event.preventDefault(), handle(event)),
        listening,
      );
    on("dragover", () => setOver(true));
    on("dragleave", ({ relatedTarget }) => relatedTarget || setOver(false));
    on("drop", ({ dataTransfer }) => (setOver(false), onFiles([...dataTransfer!.files])));
    return () => listening.abort();
  }, [onFiles]);
  return (
    isOver && (
      <div className="drop-zone">
        <Empty icon={Upload} title="Drop to import">
          Each .excalidraw or .impasto file becomes a canvas.
        </Empty>
      </div>
    )
  );
}
