import { Download } from "lucide-react";
import { useCallback, useEffect, useRef, useState } from "react";
import { callTool, messageOf, request, requestFile } from "../../api/http";
import { useEditor, useEditorState } from "../../editor/context";
import { Dialog } from "../../ui/Dialog";
import { Problem } from "../../ui/Problem";
import { Segments } from "../../ui/Segments";
import { saveFile } from "../../ui/saveFile";
import { useLoaded } from "../../ui/useLoaded";
import "./animation.css";

interface Progress {
  exportId: string;
  status: "running" | "done";
  framesDone: number;
  frames: number;
}

const FORMATS = [
  { value: "webp", label: "WebP" },
  { value: "gif", label: "GIF" },
  { value: "mp4", label: "MP4" },
] as const;
const SIZES = [640, 1280, 1920].map((value) => ({ value, label: `${value} px` }));
const RATES = [15, 25, 30, 50].map((value) => ({ value, label: `${value} fps` }));
const POLL_MS = 200;

export function FilmDialog({ onClose }: { onClose: () => void }) {
  const { canvasId, state } = useEditor();
  const status = useEditorState((now) => now.status);
  const path = `/api/canvases/${canvasId}/films`;
  const offered = useLoaded(
    useCallback((signal: AbortSignal) => request<{ formats: string[] }>(path, { signal }), [path]),
  );
  const [format, setFormat] = useState<(typeof FORMATS)[number]["value"]>("webp");
  const [maxSize, setMaxSize] = useState(1920);
  const [fps, setFps] = useState(30);
  const [board, setBoard] = useState("");
  const [isClear, setClear] = useState(false);
  const [progress, setProgress] = useState<Partial<Progress>>();
  const [refusal, setRefusal] = useState<string>();
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), []);

  async function run() {
    const { signal } = (running.current = new AbortController());
    setRefusal(undefined);
    setProgress({});
    try {
      const asked = { canvasId, page: state.page, board: board || undefined, format, fps, maxSize, waitSeconds: 0 };
      const transparent = isClear && format === "webp";
      let now = (await callTool("export_animation", { ...asked, transparent })) as Progress;
      const own = `${path}/${now.exportId}`;
      while (now.status !== "done" && !signal.aborted) {
        setProgress(now);
        await new Promise((resume) => setTimeout(resume, POLL_MS));
        now = await request<Progress>(own);
      }
      if (signal.aborted) return await request(own, { method: "DELETE" });
      saveFile(await requestFile(`${own}/file`), `${state.settings.name}.${format}`);
    } catch (error) {
      if (!signal.aborted) setRefusal(messageOf(error));
    } finally {
      setProgress(undefined);
    }
  }

  const lacksFfmpeg = offered.value !== undefined && !offered.value.formats.includes(format);
  const problem =
    (status === "offline" && "Exporting needs the server, and this browser is offline.") ||
    (lacksFfmpeg && "MP4 needs ffmpeg, and the server has none. WebP and GIF need nothing more.") ||
    refusal;
  return (
    <Dialog title="Export the animation" width={460} onClose={onClose}>
      <fieldset className="film-options" disabled={progress !== undefined}>
        <Segments label="Format" choices={[...FORMATS]} value={format} onChange={setFormat} />
        <Segments label="Longest side" choices={SIZES} value={maxSize} onChange={setMaxSize} />
        <Segments label="Frames a second" choices={RATES} value={fps} onChange={setFps} />
        {state.boards.length > 0 && (
          <select className="input" aria-label="Area" value={board} onChange={(event) => setBoard(event.target.value)}>
            <option value="">This page</option>
            {state.boards.map(({ id, name }) => (
              <option key={id} value={id}>
                Board: {name || id}
              </option>
            ))}
          </select>
        )}
        {format === "webp" && (
          <label className="check">
            <input type="checkbox" checked={isClear} onChange={(event) => setClear(event.target.checked)} /> Transparent
          </label>
        )}
      </fieldset>
      {progress && (
        <label className="film-progress note">
          <progress value={progress.framesDone || undefined} max={progress.frames} />
          {progress.framesDone ? `Frame ${progress.framesDone} of ${progress.frames}` : "Starting…"}
        </label>
      )}
      <Problem>{problem}</Problem>
      <footer>
        {progress ? (
          <button className="button" onClick={() => running.current?.abort()}>
            Cancel
          </button>
        ) : (
          // The server draws what it has stored, so an export waits for this browser's edits.
          <button className="button primary" disabled={status !== "saved" || lacksFfmpeg} onClick={run}>
            <Download size={16} aria-hidden /> Download
          </button>
        )}
      </footer>
    </Dialog>
  );
}
