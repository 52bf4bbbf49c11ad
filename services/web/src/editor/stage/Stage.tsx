import { type CSSProperties, useEffect, useRef } from "react";
import { useEditor, useEditorState } from "../context";
import { Boards } from "./Boards";
import { Elements } from "./Elements";
import { Overlay } from "./Overlay";
import { listenForInput } from "./input";
import "./stage.css";

export function Stage({ children }: { children?: React.ReactNode }) {
  const editor = useEditor();
  const stage = useRef<HTMLDivElement>(null);
  const tool = useEditorState((state) => state.tool);
  const { background, width } = useEditorState((state) => state.settings);
  useEffect(() => listenForInput(editor, stage.current!), [editor]);

  const paper = { "--paper": background === "none" ? "transparent" : background } as CSSProperties;
  return (
    <>
      <div
        ref={stage}
        className="stage"
        data-tool={tool}
        data-endless={!width}
        style={paper}
        aria-label="Canvas"
        role="application"
      >
        <World>
          <Boards />
          <Elements />
        </World>
        <Overlay />
      </div>
      <div className="over-stage">{children}</div>
    </>
  );
}

/** Panning changes this one transform, and renders nothing inside it again. */
function World({ children }: { children: React.ReactNode }) {
  const { x, y, zoom } = useEditorState((state) => state.camera);
  const style = { transform: `scale(${zoom}) translate(${-x}px, ${-y}px)` };
  return (
    <div className="world" style={style}>
      {children}
    </div>
  );
}
