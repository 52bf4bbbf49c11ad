import { useEffect, useState } from "react";
import type { Records } from "../../model/records";
import { useEditor } from "../context";

/** The stored records, hidden ones too. The maps change in place, so it is the object around them that is new. */
export function useRecords(): Records {
  const { replica } = useEditor();
  const [records, setRecords] = useState(replica.records);
  useEffect(() => {
    const changed = () => setRecords({ ...replica.records });
    replica.on("records", changed);
    changed();
    return () => replica.off("records", changed);
  }, [replica]);
  return records;
}
