import { useEffect, useRef, useState } from "react";
import type { ViewProps } from "../view";
import { type Code, type Prepared, usePrepared, withFiles } from "./pages";
import { showInTurn, useStalls } from "./turns";
import "./html.css";

export const Html = ({ element, canvasId }: ViewProps<"html">) => (
  <BlockFrame canvasId={canvasId} code={element} title={element.name || "HTML block"} />
);

export function BlockFrame({ canvasId, code, title }: { canvasId: string; code: Code; title: string }) {
  const page = usePrepared(canvasId, code)?.page;
  const { endless, isPaused } = useStalls();
  const isEndless = page !== undefined && endless.has(page);
  if (!isEndless && !isPaused) return <Frame canvasId={canvasId} page={page} title={title} />;
  return (
    <div className="html-block" data-shown={false}>
      <span>{isEndless ? `${title} was stopped, because its script does not end` : title}</span>
    </div>
  );
}

/** The frame has an origin of its own, and its policy lets it load nothing. */
function Frame({ canvasId, page, title }: { canvasId: string; page?: Prepared["page"]; title: string }) {
  const frame = useRef<HTMLIFrameElement>(null);
  // A frame loads again whenever it is moved among its siblings.
  const [loads, setLoads] = useState(0);
  const [isShown, setShown] = useState(false);
  useEffect(() => {
    if (!page || !loads) return;
    const outdated = new AbortController();
    const heard = ({ source, data }: MessageEvent) =>
      source === frame.current?.contentWindow && data?.shown && setShown(true);
    addEventListener("message", heard, outdated);
    void withFiles(page).then(
      (whole) => frame.current && showInTurn(frame.current, page, { page: whole }, outdated.signal),
    );
    return () => outdated.abort();
  }, [page, loads]);
  return (
    <div className="html-block" data-shown={isShown}>
      {!isShown && <span>{title}</span>}
      {page && (
        <iframe
          ref={frame}
          title={title}
          src={`/api/canvases/${canvasId}/html/frame`}
          sandbox="allow-scripts"
          tabIndex={-1}
          onLoad={() => setLoads((count) => count + 1)}
        />
      )}
    </div>
  );
}
