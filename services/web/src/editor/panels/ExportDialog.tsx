import { Copy, Download, Film, LoaderCircle } from "lucide-react";
import { useCallback, useEffect, useState } from "react";
import { toast } from "sonner";
import { Refusal, messageOf, requestFile } from "../../api/http";
import { Dialog } from "../../ui/Dialog";
import { Problem } from "../../ui/Problem";
import { Segments } from "../../ui/Segments";
import { saveFile } from "../../ui/saveFile";
import { useLoaded } from "../../ui/useLoaded";
import { runCommand } from "../commands/registry";
import { useEditor, useEditorState } from "../context";
import { ordered } from "./pages/structure";
import "./export.css";

const FORMATS = {
  png: { label: "PNG", areas: true, scale: true, clear: true },
  jpeg: { label: "JPEG", areas: true, scale: true, clear: false },
  svg: { label: "SVG", areas: true, scale: false, clear: true },
  pdf: { label: "PDF", areas: true, scale: false, clear: false },
  excalidraw: { label: "Excalidraw", areas: false, scale: false, clear: false },
  json: { label: "JSON", areas: false, scale: false, clear: false },
};
type Format = keyof typeof FORMATS;

const CHOICES = Object.entries(FORMATS).map(([value, { label }]) => ({ value: value as Format, label }));
const SCALES = [1, 2, 3].map((value) => ({ value, label: `${value}×` }));
const [THIS_PAGE, ALL_PAGES, BOARD] = ["page", "all", "board "];

export function ExportDialog({ onClose }: { onClose: () => void }) {
  const editor = useEditor();
  const { page, pages, boards, settings } = editor.state;
  const status = useEditorState((state) => state.status);
  const [format, setFormat] = useState<Format>("png");
  const [chosenArea, setArea] = useState(THIS_PAGE);
  const [scale, setScale] = useState(2);
  const [isClear, setClear] = useState(false);
  const [isBusy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState<string>();

  const takes = FORMATS[format];
  const areas = new Map([
    ...(format === "json" ? [] : [[THIS_PAGE, "This page"]]),
    ...(format === "json" || (format === "pdf" && pages.length > 1) ? [[ALL_PAGES, "All pages"]] : []),
    ...(takes.areas ? ordered(boards).map(({ id, name }) => [BOARD + id, `Board: ${name || id}`]) : []),
  ] as [string, string][]);
  const area = areas.has(chosenArea) ? chosenArea : [...areas.keys()][0]!;
  const board = area.startsWith(BOARD) ? area.slice(BOARD.length) : undefined;
  const transparent = takes.clear && isClear ? "true" : undefined;
  const query = {
    page: area === ALL_PAGES ? undefined : page,
    board,
    transparent,
    scale: takes.scale ? `${scale}` : undefined,
  };
  const path = `/api/canvases/${editor.canvasId}/export`;
  // The server draws what it has stored, so an export waits for this browser's edits.
  const isReady = status === "saved";

  async function run(work: (file: Promise<Blob>) => Promise<unknown>) {
    if (isBusy) return;
    setBusy(true);
    setRefusal(undefined);
    await work(requestFile(`${path}.${format}`, { query })).catch((error) => setRefusal(messageOf(error)));
    setBusy(false);
  }

  const download = async (file: Promise<Blob>) => saveFile(await file, `${settings.name}.${format}`);

  async function copy(file: Promise<Blob>) {
    await navigator.clipboard.write([new ClipboardItem({ "image/png": file })]).catch(async () => {
      await file;
      throw new Refusal("NO_CLIPBOARD", "The browser did not allow copying. Download the picture instead.", "");
    });
    toast("The picture is on the clipboard.");
  }

  const isAnimated =
    editor.state.elements.some(({ start, duration }) => start || duration !== null) ||
    [...editor.replica.records.animations.values()].some(({ removed, element }) => !removed && editor.element(element));
  const problem = status === "offline" ? "Exporting needs the server, and this browser is offline." : refusal;
  return (
    <Dialog title="Export" width={540} onClose={onClose}>
      <div className="export-preview" data-clear={Boolean(transparent)}>
        {isReady && <Preview {...{ path, page, board, transparent }} />}
      </div>
      <div className="export-options">
        <Segments label="Format" choices={CHOICES} value={format} onChange={setFormat} />
        <select className="input" aria-label="Area" value={area} onChange={(event) => setArea(event.target.value)}>
          {[...areas].map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
        {takes.clear && (
          <label className="check">
            <input type="checkbox" checked={isClear} onChange={(event) => setClear(event.target.checked)} /> Transparent
          </label>
        )}
        {takes.scale && <Segments label="Scale" choices={SCALES} value={scale} onChange={setScale} />}
      </div>
      <Problem>{problem}</Problem>
      <footer aria-busy={isBusy}>
        {isAnimated && (
          <button className="button" onClick={() => (onClose(), runCommand(editor, "animation.export"))}>
            <Film size={16} aria-hidden /> Animation…
          </button>
        )}
        {format === "png" && isSecureContext && (
          <button className="button" disabled={!isReady} onClick={() => run(copy)}>
            <Copy size={16} aria-hidden /> Copy
          </button>
        )}
        <button className="button primary" disabled={!isReady} onClick={() => run(download)}>
          {isBusy ? <LoaderCircle className="spinning" size={16} aria-hidden /> : <Download size={16} aria-hidden />}
          Download
        </button>
      </footer>
    </Dialog>
  );
}

function Preview({ path, page, board, transparent }: Record<string, string | undefined>) {
  const load = useCallback(
    async (signal: AbortSignal) => {
      const query = { page, board, transparent, maxSize: "1000" };
      return URL.createObjectURL(await requestFile(`${path}.png`, { query, signal }));
    },
    [path, page, board, transparent],
  );
  const { value: url, failure } = useLoaded(load);
  useEffect(() => () => void (url && URL.revokeObjectURL(url)), [url]);
  if (failure) return <p className="note">There is no preview. {failure}</p>;
  return url ? <img src={url} alt="Preview" /> : <LoaderCircle className="spinning muted" size={20} aria-hidden />;
}
