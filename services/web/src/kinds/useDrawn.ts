import { useEffect, useRef, useState } from "react";
import { useEditor, useEditorState } from "../editor/context";
import { keep } from "./shelf";

const [PAUSE_MS, REST_MS] = [50, 1000];

/**
 * The latest drawing that has come from the server. While the content keeps changing, as in a resize, it is asked for
 * a few times a second. `draw` is a module's own function, and rejects if there is no drawing to be had.
 */
export function useDrawn<Drawing extends object>(
  content: string,
  draw: (canvasId: string, content: string) => Promise<Drawing>,
): { drawing?: Drawing; isOffline?: boolean } {
  const { canvasId } = useEditor();
  const [shown, show] = useState<{ content: string; drawing?: Drawing; isOffline?: boolean }>();
  const status = useEditorState((state) => (shown?.isOffline ? state.status : ""));
  const flight = useRef({ content, isBusy: false });

  useEffect(() => {
    const own = flight.current;
    async function load() {
      own.isBusy = true;
      for (let asked = ""; asked !== own.content; await new Promise((done) => setTimeout(done, PAUSE_MS))) {
        const wanted = (asked = own.content);
        await draw(canvasId, wanted).then(
          (drawing) => show({ content: wanted, drawing }),
          () => show((old) => ({ content: wanted, drawing: old?.drawing, isOffline: true })),
        );
      }
      own.isBusy = false;
    }
    own.content = content;
    if (!own.isBusy) void load();
  }, [canvasId, content, status, draw]);

  // Only what has come to rest is kept for a tab that opens offline.
  useEffect(() => {
    if (!shown?.drawing || shown.isOffline) return;
    const timer = setTimeout(() => void keep(shown.content, shown.drawing!), REST_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return shown ?? {};
}
