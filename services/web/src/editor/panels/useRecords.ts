import { useEffect, useState } from "react";
import type { Records } from "../../model/records";
import { useEditor } from "../context";

const OTHERS_EVERY_MS = 120;

/**
 * The stored records, hidden ones too. The maps change in place, so it is the object around them that is new.
 * This person's edits show at once. Those of others are gathered, since a busy canvas has many a second.
 */
export function useRecords(): Records {
  const { replica } = useEditor();
  const [records, setRecords] = useState(replica.records);
  useEffect(() => {
    let timer: number | undefined;
    const soon = () => (timer ??= setTimeout(now, OTHERS_EVERY_MS));
    function now() {
      if (timer === undefined) return;
      clearTimeout(timer);
      timer = undefined;
      setRecords({ ...replica.records });
    }
    replica.on("records", soon);
    replica.on("unsaved", now);
    return () => {
      clearTimeout(timer);
      replica.off("records", soon);
      replica.off("unsaved", now);
    };
  }, [replica]);
  return records;
}
