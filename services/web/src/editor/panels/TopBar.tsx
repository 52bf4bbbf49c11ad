import { Bot, Check, CloudOff, Eye, LoaderCircle, Menu as MenuIcon, PanelRight, SlidersHorizontal } from "lucide-react";
import { makesAgents } from "../../api/session";
import { DraftInput } from "../../ui/DraftInput";
import { IconButton } from "../../ui/IconButton";
import { Menu, MenuItem, MenuSeparator } from "../../ui/Menu";
import { ThemeItems } from "../../ui/ThemeItems";
import logo from "../../ui/logo.svg";
import { oneLine } from "../../ui/words";
import { Slot } from "../Slot";
import { setting } from "../actions";
import { useEditor, useEditorState } from "../context";
import { goToPage } from "../framing";
import { Participants } from "../together/Participants";
import { UndoButtons } from "../together/UndoButtons";
import { CommandItem } from "./CommandButton";
import { showDialog, toggleProperties, toggleSide, useLayout } from "./layout";

const STATUSES = {
  connecting: { text: "Connecting", Icon: LoaderCircle },
  saving: { text: "Saving", Icon: LoaderCircle },
  saved: { text: "Saved", Icon: Check },
  offline: { text: "Offline", Icon: CloudOff },
};

export function TopBar() {
  const { canEdit } = useEditor();
  const { side, lastSide, properties } = useLayout();
  return (
    <header className="top-bar">
      <div className="panel">
        <Logo />
        <MainMenu />
        <CanvasName />
        <PagePicker />
        <SaveStatus />
      </div>
      <div className="panel">
        <Participants />
        <Slot name="TopBarButtons" />
        {canEdit && (
          <>
            <UndoButtons />
            <IconButton
              icon={SlidersHorizontal}
              label="Properties"
              aria-pressed={properties}
              onClick={toggleProperties}
            />
          </>
        )}
        <IconButton
          icon={PanelRight}
          label="Sidebar"
          aria-pressed={side !== null}
          onClick={() => toggleSide(lastSide)}
        />
        {canEdit && (
          <button className="button primary roomy" onClick={() => showDialog("share")}>
            Share
          </button>
        )}
      </div>
    </header>
  );
}

/** A share link opens one canvas alone, so its guest has no list to go back to. */
function Logo() {
  const picture = <img src={logo} alt="" width={24} height={24} />;
  if (useEditor().session.canvasId) return <span className="logo">{picture}</span>;
  return (
    <a className="icon-button" href="/" aria-label="All canvases" title="All canvases">
      {picture}
    </a>
  );
}

function MainMenu() {
  const { session } = useEditor();
  return (
    <Menu align="start" button={<IconButton icon={MenuIcon} label="Menu" />}>
      <CommandItem id="export" />
      <CommandItem id="share" />
      <Slot name="MenuItems" />
      {makesAgents(session) && (
        <MenuItem icon={Bot} label="Connect an agent" onSelect={() => location.assign("/agents")} />
      )}
      <MenuSeparator />
      <CommandItem id="palette" />
      <CommandItem id="shortcuts" />
      <MenuSeparator />
      <ThemeItems />
    </Menu>
  );
}

function CanvasName() {
  const editor = useEditor();
  const { name, archived } = useEditorState((state) => state.settings);
  const rename = (text: string) =>
    oneLine(text) && editor.commit([setting("settings", "canvas", { name: oneLine(text) })]);
  return (
    <>
      <DraftInput
        aria-label="Canvas name"
        value={name}
        maxLength={200}
        readOnly={!editor.canEdit}
        onCommit={rename}
        onDone={(byKey) => byKey && (document.activeElement as HTMLElement).blur()}
      />
      {archived && <span className="badge roomy">Archived</span>}
    </>
  );
}

function PagePicker() {
  const editor = useEditor();
  const [pages, page] = [useEditorState((state) => state.pages), useEditorState((state) => state.page)];
  if (pages.length < 2) return null;
  return (
    <select className="roomy" aria-label="Page" value={page} onChange={(event) => goToPage(editor, event.target.value)}>
      {pages.map(({ id, name }) => (
        <option key={id} value={id}>
          {name || id}
        </option>
      ))}
    </select>
  );
}

function SaveStatus() {
  const { canEdit } = useEditor();
  const status = useEditorState((state) => state.status);
  const { text, Icon } = status === "saved" && !canEdit ? { text: "View only", Icon: Eye } : STATUSES[status];
  return (
    <span className="status" role="status" data-status={status}>
      <Icon size={14} aria-hidden /> <span>{text}</span>
    </span>
  );
}
