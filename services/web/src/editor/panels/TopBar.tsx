import { Check, CloudOff, History, LoaderCircle } from "lucide-react";
import { useShallow } from "zustand/react/shallow";
import { IconButton } from "../../ui/IconButton";
import logo from "../../ui/logo.svg";
import { useEditor, useEditorState } from "../context";

const STATUSES = {
  connecting: { text: "Connecting", Icon: LoaderCircle },
  saving: { text: "Saving", Icon: LoaderCircle },
  saved: { text: "Saved", Icon: Check },
  offline: { text: "Offline", Icon: CloudOff },
};
const MAX_FACES = 5;

export function TopBar() {
  const editor = useEditor();
  const { status, showHistory } = useEditorState(useShallow(({ status, showHistory }) => ({ status, showHistory })));
  const { text, Icon } = STATUSES[status];
  return (
    <header className="top-bar">
      <div className="panel">
        <a className="icon-button" href="/" aria-label="All canvases">
          <img src={logo} alt="" width={24} height={24} />
        </a>
        <CanvasName />
        <PagePicker />
        <span className="status" role="status" data-status={status}>
          <Icon size={14} aria-hidden /> {status === "saved" && !editor.canEdit ? "View only" : text}
        </span>
      </div>
      <div className="panel">
        <Faces />
        {editor.canEdit && (
          <IconButton
            icon={History}
            label="History"
            aria-pressed={showHistory}
            onClick={() => editor.set({ showHistory: !showHistory })}
          />
        )}
      </div>
    </header>
  );
}

function CanvasName() {
  const editor = useEditor();
  const name = useEditorState((state) => state.settings.name);
  const rename = (input: HTMLInputElement) => {
    input.value = input.value.replace(/\p{Cc}/gu, " ").trim() || name;
    editor.commit([{ type: "set", root: "settings", id: "canvas", fields: { name: input.value } }]);
  };
  return (
    <input
      key={name}
      aria-label="Canvas name"
      defaultValue={name}
      maxLength={200}
      readOnly={!editor.canEdit}
      onBlur={(event) => rename(event.currentTarget)}
      onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
    />
  );
}

function PagePicker() {
  const editor = useEditor();
  const [pages, page] = [useEditorState((state) => state.pages), useEditorState((state) => state.page)];
  if (pages.length < 2) return null;
  return (
    <select
      aria-label="Page"
      value={page}
      onChange={(event) => editor.set({ page: event.target.value, selection: [] })}
    >
      {pages.map(({ id, name }) => (
        <option key={id} value={id}>
          {name || id}
        </option>
      ))}
    </select>
  );
}

function Faces() {
  const { session } = useEditor();
  const others = useEditorState((state) => state.others);
  const people = [{ client: -1, name: session.name, color: "var(--accent)" }, ...others];
  return (
    <ul className="faces" aria-label="People here">
      {people.slice(0, MAX_FACES).map(({ client, name, color }) => (
        <li key={client} title={name} aria-label={name} style={{ background: color }}>
          {Array.from(name)[0]}
        </li>
      ))}
      {people.length > MAX_FACES && <li>+{people.length - MAX_FACES}</li>}
    </ul>
  );
}
