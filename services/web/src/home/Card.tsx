import { Archive, ArchiveRestore, Copy, Ellipsis, ImageOff, Package, Pencil, SquareDashed } from "lucide-react";
import { type FormEvent, useState } from "react";
import { toast } from "sonner";
import { downloadBundle } from "../api/bundles";
import { type Listed, configure, duplicateCanvas } from "../api/canvases";
import { messageOf } from "../api/http";
import { type Session, canEdit } from "../api/session";
import { Dialog } from "../ui/Dialog";
import { IconButton } from "../ui/IconButton";
import { Menu, MenuItem } from "../ui/Menu";
import { cornerColor, isDarkColor } from "../ui/color";
import { counted, oneLine, timeAgo } from "../ui/words";

interface Props {
  canvas: Listed;
  session: Session;
  archived: boolean;
  onChange: () => void;
}

export function Card({ canvas, session, archived, onChange }: Props) {
  const { canvasId, name } = canvas;
  const [isRenaming, setRenaming] = useState(false);
  const after = (work: Promise<unknown>) => work.then(onChange, (error) => toast.error(messageOf(error)));

  const unarchive = () => after(configure(canvasId, { archived: false }));
  const archive = async () => {
    await configure(canvasId, { archived: true });
    toast(`Archived “${name}”`, { action: { label: "Undo", onClick: unarchive } });
  };
  const duplicate = () => {
    const copying = duplicateCanvas(canvasId).then(onChange);
    toast.promise(copying, { loading: `Duplicating “${name}”…`, success: `Duplicated “${name}”`, error: messageOf });
  };

  return (
    <li className="card">
      <a href={`/c/${canvasId}`}>
        <Thumbnail key={canvas.revision} {...canvas} />
        <strong className="clipped" title={name}>
          {name}
        </strong>
        <span className="clipped">
          {counted(canvas.elements, "element")} · {timeAgo(canvas.updated)}
        </span>
      </a>
      {canEdit(session) && (
        <Menu button={<IconButton icon={Ellipsis} label={`Actions for ${name}`} small />}>
          <MenuItem icon={Pencil} label="Rename" onSelect={() => setRenaming(true)} />
          {!session.canvasId && <MenuItem icon={Copy} label="Duplicate" onSelect={duplicate} />}
          <MenuItem icon={Package} label="Save as a bundle" onSelect={() => downloadBundle(canvasId, name)} />
          {archived ? (
            <MenuItem icon={ArchiveRestore} label="Unarchive" onSelect={unarchive} />
          ) : (
            <MenuItem icon={Archive} label="Archive" onSelect={() => after(archive())} />
          )}
        </Menu>
      )}
      {isRenaming && (
        <Rename
          name={name}
          onRename={(next) => after(configure(canvasId, { name: next }))}
          onClose={() => setRenaming(false)}
        />
      )}
    </li>
  );
}

function Thumbnail({ canvasId, revision, elements }: Listed) {
  const [paper, setPaper] = useState<string>();
  const [failed, setFailed] = useState(false);
  const Icon = failed ? ImageOff : SquareDashed;
  return (
    <div className="thumbnail" data-dark-paper={paper && isDarkColor(paper)}>
      {failed || !elements ? (
        <Icon size={24} strokeWidth={1.25} aria-hidden />
      ) : (
        <img
          src={`/api/canvases/${canvasId}/thumbnail.png?revision=${revision}`}
          alt=""
          loading="lazy"
          fetchPriority="low"
          draggable={false}
          style={{ background: paper, opacity: paper ? 1 : 0 }}
          onLoad={(event) => setPaper(cornerColor(event.currentTarget))}
          onError={() => setFailed(true)}
        />
      )}
    </div>
  );
}

function Rename({ name, onRename, onClose }: { name: string; onRename: (name: string) => void; onClose: () => void }) {
  const [typed, setTyped] = useState(name);
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (oneLine(typed) !== name) onRename(oneLine(typed));
    onClose();
  };
  return (
    <Dialog title="Rename canvas" width={420} onClose={onClose}>
      <form className="stack" onSubmit={submit}>
        <input
          className="input"
          aria-label="Name"
          value={typed}
          maxLength={200}
          onChange={(event) => setTyped(event.target.value)}
        />
        <footer>
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
          <button className="button primary" disabled={!oneLine(typed)}>
            Rename
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
