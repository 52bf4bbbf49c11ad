import { useEffect, useRef, useState } from "react";

/** What `load` gives, with one request at a time. Those that a scrub asks for meanwhile shrink to the last. */
export function useLatest<Value>(load: () => Promise<Value>): Value | undefined {
  const [value, setValue] = useState<Value>();
  const busy = useRef<Promise<unknown>>(Promise.resolve());
  useEffect(() => {
    let isWanted = true;
    busy.current = busy.current.then(() => (isWanted ? load().then(setValue, () => setValue(undefined)) : undefined));
    return () => void (isWanted = false);
  }, [load]);
  return value;
}
