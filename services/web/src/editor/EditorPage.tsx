import { useEffect, useMemo, useState } from "react";
import { ShareDialog } from "../access/ShareDialog";
import type { Session } from "../api/session";
import { linkTo } from "../sync/early";
import { keepForOffline } from "../sync/offline";
import { Loading, Notice } from "../ui/Notice";
import { isDarkColor } from "../ui/color";
import { Editor } from "./Editor";
import { Slot } from "./Slot";
import { EditorContext, useEditor, useEditorState } from "./context";
import { FEATURES, type Feature } from "./features";
import { zoomToFit } from "./framing";
import { showNotices } from "./notices";
import { ExportDialog } from "./panels/ExportDialog";
import { Sidebar } from "./panels/Sidebar";
import { Toolbar, ZoomControls } from "./panels/Toolbar";
import { TopBar } from "./panels/TopBar";
import { registerSides } from "./panels/commands";
import { watchDroppedDrawings } from "./panels/drops";
import { showDialog, startLayout, useLayout } from "./panels/layout";
import { Properties } from "./panels/properties/Properties";
import { handleShortcut } from "./shortcuts";
import { Stage } from "./stage/Stage";
import { Together, joinOthers } from "./together/Together";
import "./panels/panels.css";

FEATURES.push(
  ...Object.values(import.meta.glob<Feature>("../features/*/feature.tsx", { eager: true, import: "default" })),
);

const [SLOW_MS, SETTLED_MS] = [100, 500];

/** A page shows one canvas for its whole life, so the editor outlives any component. */
let opened: Editor | undefined;

function open(canvasId: string, session: Session): Editor {
  if (opened) return opened;
  const editor = (opened = new Editor(canvasId, session, linkTo(canvasId, session)));
  showNotices(editor);
  startLayout(editor);
  joinOthers(editor);
  watchDroppedDrawings(editor);
  registerSides(editor);
  for (const feature of FEATURES) feature.start?.(editor);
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
  const [loaded, ended] = [useEditorState((state) => state.loaded), useEditorState((state) => state.ended)];
  const name = useEditorState((state) => state.settings.name);
  const background = useEditorState((state) => state.settings.background);
  const hasPanels = usePanelsTurn(loaded);
  useEffect(() => void (document.title = name ? `${name} · Impasto` : "Impasto"), [name]);
  // Only then, so that filling the caches does not slow the opening of the canvas.
  useEffect(() => void (loaded && setTimeout(keepForOffline, SETTLED_MS)), [loaded]);
  const isDarkPaper = useMemo(() => isDarkColor(background), [background]);

  if (ended) return <Notice title="You no longer have access to this canvas">{ended}</Notice>;
  return (
    <>
      {!loaded && <Opening />}
      <main className="editor" data-dark-paper={isDarkPaper} inert={!loaded}>
        <h1 className="unseen-label">{name}</h1>
        {loaded && (
          <Stage>
            <Together />
            <Slot name="Overlay" />
          </Stage>
        )}
        {hasPanels && <Panels />}
        {hasPanels && loaded && <Slot name="Panels" />}
      </main>
    </>
  );
}

/** The panels come straight after the drawing's first frame or, if the canvas is slow to come, are made unseen meanwhile. */
function usePanelsTurn(loaded: boolean): boolean {
  const [hasCome, setCome] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setCome, SLOW_MS, true);
    if (loaded) requestAnimationFrame(() => setTimeout(setCome, 0, true));
    return () => clearTimeout(timer);
  }, [loaded]);
  return hasCome;
}

function Panels() {
  const { canEdit, canvasId, session } = useEditor();
  const { side, properties, dialog } = useLayout();
  const close = () => showDialog(null);
  return (
    <>
      <TopBar />
      <Toolbar />
      <ZoomControls />
      {canEdit && properties && <Properties />}
      {side && <Sidebar side={side} />}
      {dialog === "export" && <ExportDialog onClose={close} />}
      {dialog === "share" && <ShareDialog canvasId={canvasId} session={session} onClose={close} />}
    </>
  );
}

function Opening() {
  if (useEditorState((state) => state.status) !== "offline") return <Loading>Opening the canvas…</Loading>;
  return (
    <Notice title="The server cannot be reached">
      This browser has no copy of the canvas. It opens by itself when the server is back.
    </Notice>
  );
}
