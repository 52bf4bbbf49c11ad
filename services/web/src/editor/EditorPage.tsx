import { useEffect } from "react";
import type { Session } from "../api/session";
import { Notice } from "../ui/Notice";
import { Editor } from "./Editor";
import { zoomToFit } from "./actions";
import { EditorContext, useEditor, useEditorState } from "./context";
import { showNotices } from "./notices";
import { History } from "./panels/History";
import { Proposals } from "./panels/Proposals";
import { StylePanel } from "./panels/StylePanel";
import { Toolbar, ZoomControls } from "./panels/Toolbar";
import { TopBar } from "./panels/TopBar";
import { handleShortcut } from "./shortcuts";
import { Stage } from "./stage/Stage";
import "./panels/panels.css";

/** A page shows one canvas for its whole life, so the editor outlives any component. */
let opened: Editor | undefined;

function open(canvasId: string, session: Session): Editor {
  if (opened) return opened;
  const editor = (opened = new Editor(canvasId, session));
  showNotices(editor);
  editor.store.subscribe(({ page, loaded }, before) => loaded && page !== before.page && zoomToFit(editor));
  addEventListener("keydown", (event) => handleShortcut(editor, event));
  void editor.start();
  return editor;
}

export const EditorPage = ({ canvasId, session }: { canvasId: string; session: Session }) => (
  <EditorContext value={open(canvasId, session)}>
    <Layout />
  </EditorContext>
);

function Layout() {
  const { canEdit } = useEditor();
  const [loaded, ended] = [useEditorState((state) => state.loaded), useEditorState((state) => state.ended)];
  const showHistory = useEditorState((state) => state.showHistory);
  const name = useEditorState((state) => state.settings.name);
  useEffect(() => void (document.title = name ? `${name} · Impasto` : "Impasto"), [name]);

  if (ended) return <Notice title="You no longer have access to this canvas">{ended}</Notice>;
  if (!loaded)
    return (
      <p className="notice muted" role="status">
        Opening the canvas…
      </p>
    );
  return (
    <main className="editor">
      <Stage />
      <TopBar />
      {canEdit && <StylePanel />}
      {canEdit && <Proposals />}
      {canEdit && showHistory && <History />}
      <Toolbar />
      <ZoomControls />
    </main>
  );
}
