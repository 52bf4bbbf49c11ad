import { ImageOff, ImagePlus, LoaderCircle } from "lucide-react";
import { type FormEvent, useEffect, useState } from "react";
import { toast } from "sonner";
import { create } from "zustand";
import { callAs } from "../../api/history";
import { messageOf, post, request } from "../../api/http";
import type { Editor } from "../../editor/Editor";
import type { Upload } from "../../editor/Uploads";
import { add, newElement } from "../../editor/actions";
import { useEditor } from "../../editor/context";
import { middleOfView } from "../../editor/framing";
import { roundedBox } from "../../model/geometry";
import { Empty } from "../../ui/Empty";
import { Problem } from "../../ui/Problem";
import { fill, selectedSlot } from "../templates/filling";

interface Found {
  id: string;
  alt: string;
  credit: string;
  source: string;
}

const LARGEST_SIDE = 400;

/** Rises with each search on this canvas, whoever made it. */
export const useSearches = create(() => ({ count: 0 }));

export function ImageSearch() {
  const editor = useEditor();
  const path = `/api/canvases/${editor.canvasId}/found-images`;
  const [found, setFound] = useState<{ query: string; images: Found[] }>();
  const [failure, setFailure] = useState<string>();
  const [busy, setBusy] = useState<string>();
  const { count } = useSearches();
  useEffect(() => {
    void request<typeof found>(path).then(setFound, (error) => setFailure(messageOf(error)));
  }, [path, count]);

  function search(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    setBusy("search");
    void callAs("search_internet_images", {
      canvasId: editor.canvasId,
      query: `${new FormData(event.currentTarget).get("query")}`,
    })
      .then(
        () => setFailure(undefined),
        (error) => setFailure(messageOf(error)),
      )
      .finally(() => setBusy(undefined));
  }
  function choose(image: Found) {
    if (editor.holdsOff()) return;
    setBusy(image.id);
    void post<Upload>(`${path}/${encodeURIComponent(image.id)}`, {})
      .then(
        (stored) => place(editor, stored, image.credit),
        (error) => toast.error(messageOf(error)),
      )
      .finally(() => setBusy(undefined));
  }
  return (
    <div className="found-images stack">
      <form role="search" onSubmit={search}>
        <input
          key={found?.query}
          className="input"
          name="query"
          type="search"
          aria-label="Search images"
          required
          maxLength={200}
          defaultValue={found?.query}
        />
        <button className="button" disabled={busy === "search"}>
          Search
        </button>
      </form>
      <Problem>{failure}</Problem>
      {found?.query === "" && (
        <Empty icon={ImagePlus} title="Openly licensed images">
          The server sends your words to Openverse. Click a result to place it, or to fill the selected slot.
        </Empty>
      )}
      {found?.query && !found.images.length && <Empty icon={ImageOff} title="Nothing was found" />}
      <ul>
        {found?.images.map((image) => (
          <li key={image.id}>
            <button aria-label={`Place ${image.alt}`} disabled={busy !== undefined} onClick={() => choose(image)}>
              <img src={`${path}/${encodeURIComponent(image.id)}`} alt="" loading="lazy" />
              {busy === image.id && <LoaderCircle className="spinning" aria-hidden />}
            </button>
            <a href={image.source || undefined} target="_blank" rel="noreferrer">
              {image.credit}
            </a>
          </li>
        ))}
      </ul>
    </div>
  );
}

/** The credit goes with the image, as its name. */
function place(editor: Editor, { src, ...size }: Upload, credit: string): void {
  const slot = selectedSlot(editor);
  if (slot) return void fill(editor, slot, "image", { src, name: credit, fit: "cover" });
  const [[x, y], scale] = [middleOfView(editor), Math.min(1, LARGEST_SIDE / Math.max(size.width, size.height))];
  const [width, height] = [size.width * scale, size.height * scale];
  const box = roundedBox({ x: x - width / 2, y: y - height / 2, width, height });
  add(editor, [newElement(editor, "image", { src, name: credit, ...box })]);
}
