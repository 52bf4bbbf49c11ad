import { ImagePlus } from "lucide-react";
import { toast } from "sonner";
import { messageOf } from "../../../api/http";
import type { Element } from "../../../model/records";
import { chooseFile } from "../../../ui/chooseFile";
import type { Editor } from "../../Editor";
import { change } from "../../actions";
import { useEditor } from "../../context";
import { IconPicker } from "./IconPicker";

/** What the schema's plain controls cannot set: an icon, and the picture in an image, a window or a phone. */
export function BlockControls({ elements }: { elements: Element[] }) {
  const editor = useEditor();
  const first = elements[0]!;
  if (!["icon", "image", "window", "phone"].includes(first.kind)) return null;
  const alike = elements.filter(({ kind, locked }) => kind === first.kind && !locked);
  return (
    <div className="controls" role="group" aria-label="Picture">
      {first.kind === "icon" ? (
        <IconPicker
          value={first.icon}
          onChange={(icon, svg) => change(editor, alike, () => ({ icon, art: icon.includes(":") ? svg : "" }))}
        />
      ) : (
        <>
          <button
            type="button"
            className="button"
            onClick={() => chooseFile("image/*", (file) => show(editor, alike, file))}
          >
            <ImagePlus size={15} aria-hidden /> {"src" in first && first.src ? "Replace" : "Add picture"}
          </button>
          {first.kind !== "image" && "src" in first && first.src && (
            <button type="button" className="button" onClick={() => change(editor, alike, () => ({ src: "" }))}>
              Clear
            </button>
          )}
        </>
      )}
    </div>
  );
}

async function show(editor: Editor, elements: Element[], file: File): Promise<void> {
  try {
    const { src } = await editor.uploads.add(file);
    // The new file has other proportions, so the old crop means nothing, and filling the box would distort it.
    const refit = (element: Element) =>
      element.kind === "image" && { crop: [0, 0, 1, 1], fit: element.fit === "fill" ? "cover" : element.fit };
    change(editor, elements, (element) => ({ src, ...refit(element) }));
  } catch (error) {
    toast.error(messageOf(error));
  }
}
