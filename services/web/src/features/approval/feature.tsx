import type { Feature } from "../../editor/features";
import { useEditor } from "../../editor/context";
import { LockNotice, watchLock } from "./Lock";
import { Preview } from "./Preview";
import { Proposals } from "./Proposals";
import "./approval.css";

function Panels() {
  return (
    <div className="asking">
      <LockNotice />
      {useEditor().canEdit && <Proposals />}
    </div>
  );
}

export default { start: watchLock, Panels, Over: Preview } satisfies Feature;
