import { create } from "zustand";

/* A tab's blocks share one process, so a script that never ends stalls them all. They start one at a time, which
   shows whose script it is. Then every frame is taken away, the process ends, and the others start again. */

const [PATIENCE_MS, CHECK_MS, PAUSE_MS] = [10_000, 250, 2000];

export const useStalls = create(() => ({ endless: new WeakSet<object>(), isPaused: false }));

let queue: Promise<unknown> = Promise.resolve();

/** `page` is what gets the blame. */
export function showInTurn(frame: HTMLIFrameElement, page: object, message: object, outdated: AbortSignal): void {
  queue = queue.then(async () => {
    if (outdated.aborted || (await hasRun(frame, message))) return;
    useStalls.getState().endless.add(page);
    useStalls.setState({ isPaused: true });
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    useStalls.setState({ isPaused: false });
  });
}

/** Also true for a frame that went away or never loaded, which is no fault of its script. */
function hasRun(frame: HTMLIFrameElement, message: object): Promise<boolean> {
  return new Promise((resolve) => {
    const [target, over] = [frame.contentWindow, new AbortController()];
    const end = (ran: boolean) => (clearInterval(timer), over.abort(), resolve(ran));
    // Checks are counted, and not the time, so that a computer's sleep is held against no block.
    let [checks, hasStarted] = [PATIENCE_MS / CHECK_MS, false];
    const check = () => (frame.contentWindow !== target ? end(true) : --checks || end(!hasStarted));
    const timer = setInterval(check, CHECK_MS);
    const heard = ({ source, data }: MessageEvent) => {
      if (source === target && data?.started) hasStarted = true;
      if (source === target && data?.ran) end(true);
    };
    addEventListener("message", heard, over);
    frame.addEventListener("load", () => end(true), over);
    if (target) target.postMessage(message, "*");
    else end(true);
  });
}
