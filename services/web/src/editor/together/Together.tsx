import type { Editor } from "../Editor";
import { CommentPins } from "./CommentPins";
import { useCompany } from "./Participants";
import { Traces } from "./Traces";
import { watchFirstDrawing } from "./arrivals";
import { useColors } from "./colors";
import { watchComments } from "./comments";
import { watchLeftovers } from "./leftovers";
import { follow, sharePresence, watchAgents, watchColors, watchFollowed } from "./presence";
import { useTogether } from "./store";
import { watchWithdrawn } from "./undo";

/** Call it once, before the editor hears of the canvas. */
export function joinOthers(editor: Editor): void {
  const watchers = [watchColors, watchAgents, watchFollowed, watchFirstDrawing, watchComments, watchWithdrawn];
  for (const start of [sharePresence, watchLeftovers, ...watchers]) start(editor);
}

/** All that lies over the stage because others are here too. */
export function Together() {
  return (
    <>
      <Traces />
      <CommentPins />
      <Following />
    </>
  );
}

function Following() {
  const colorOf = useColors();
  const following = useTogether((state) => state.following);
  const other = useCompany().find(({ id }) => id === following);
  if (!other) return null;
  const color = colorOf(other.actorKey, other.isAgent);
  return (
    <div className="following" style={{ borderColor: color }}>
      <p role="status" style={{ background: color }}>
        <span className="clipped">Following {other.name}</span>
        <button onClick={() => follow(null)}>Stop</button>
      </p>
    </div>
  );
}
