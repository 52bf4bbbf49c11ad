import { useEffect, useState } from "react";
import { useEditor } from "../context";

const AT_MOST_EVERY_MS = 400;

/** Load something from the canvas's history, and again whenever that changes. */
export function useHistory<Value>(load: () => Promise<Value>): { value: Value | undefined; failed: boolean } {
  const { store } = useEditor();
  const [result, setResult] = useState<{ value: Value | undefined; failed: boolean }>({
    value: undefined,
    failed: false,
  });

  useEffect(() => {
    let [isActive, isLoading, isOutdated] = [true, false, false];
    async function refresh() {
      isOutdated = true;
      if (isLoading) return;
      isLoading = true;
      while (isOutdated && isActive) {
        isOutdated = false;
        await load().then(
          (value) => isActive && setResult({ value, failed: false }),
          () => isActive && setResult(({ value }) => ({ value, failed: true })),
        );
        await new Promise((resolve) => setTimeout(resolve, AT_MOST_EVERY_MS));
      }
      isLoading = false;
    }
    void refresh();
    const unsubscribe = store.subscribe((state, before) => {
      if (state.historyVersion !== before.historyVersion && state.status !== "offline") void refresh();
    });
    return () => {
      isActive = false;
      unsubscribe();
    };
  }, [store, load]);

  return result;
}
