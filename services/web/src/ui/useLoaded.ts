import { useEffect, useState } from "react";
import { messageOf } from "../api/http";

interface Loaded<Value> {
  value?: Value;
  failure?: string;
}

/** What `load` gives. The last value stays while the next one loads. */
export function useLoaded<Value>(load: (signal: AbortSignal) => Promise<Value>) {
  const [loaded, setLoaded] = useState<Loaded<Value>>({});
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const outdated = new AbortController();
    load(outdated.signal).then(
      (value) => outdated.signal.aborted || setLoaded({ value }),
      (error) => outdated.signal.aborted || setLoaded({ failure: messageOf(error) }),
    );
    return () => outdated.abort();
  }, [load, attempt]);
  return { ...loaded, reload: () => setAttempt((count) => count + 1) };
}
