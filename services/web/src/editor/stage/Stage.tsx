import { type CSSProperties, type ReactNode, useEffect, useRef, useState } from "react";
import { Slot } from "../Slot";
import { Dialogs } from "../commands/Dialogs";
import { StageMenu } from "../commands/StageMenu";
import "../commands/builtIn";
import { useEditor, useEditorState } from "../context";
import { Announcer, Hint } from "./Announcer";
import { Boards } from "./Boards";
import { Elements } from "./Elements";
import { CropGhost } from "./Handles";
import { InkPicker } from "./InkPicker";
import { Overlay } from "./Overlay";
import { Grid, Rulers } from "./Rulers";
import { Input } from "./input";
import { listenForTransfers } from "./transfers";
import "./stage.css";

/** It fills the window. Its children are laid over it, in screen pixels. */
export function Stage({ children }: { children?: ReactNode }) {
  const editor = useEditor();
  const stage = useRef<HTMLDivElement>(null);
  const [input] = useState(() => new Input(editor));
  const tool = useEditorState((state) => state.tool);
  const { background, width } = useEditorState((state) => state.settings);
  useEffect(() => {
    const listening = new AbortController();
    input.listen(stage.current!, listening.signal);
    listenForTransfers(editor, input, listening.signal);
    return () => listening.abort();
  }, [editor, input]);

  const paper = { "--paper": background === "none" ? "transparent" : background } as CSSProperties;
  return (
    <>
      <StageMenu onOpen={() => input.cancel()}>
        <div
          ref={stage}
          className="stage"
          data-tool={tool}
          style={paper}
          role="application"
          aria-label="Canvas"
          aria-describedby="stage-help"
          tabIndex={0}
        >
          <div className="sheet" data-endless={!width}>
            <World>
              <Boards />
              <Slot name="Under" />
              <Grid />
              <Elements />
              <Slot name="Over" />
              <CropGhost />
            </World>
          </div>
          <Overlay />
        </div>
      </StageMenu>
      <div className="over-stage">
        {children}
        <Rulers />
        <InkPicker />
        <Hint />
      </div>
      <Announcer />
      <Dialogs />
    </>
  );
}

/**
 * A pan moves the outer layer, which the browser does without painting. The zoom is on an inner one, since a layer
 * that is scaled keeps its old pixels and blurs.
 */
function World({ children }: { children: ReactNode }) {
  const { x, y, zoom } = useEditorState((state) => state.camera);
  const whole = (at: number) => Math.round(-at * zoom * devicePixelRatio) / devicePixelRatio;
  return (
    <div className="pan" style={{ transform: `translate(${whole(x)}px, ${whole(y)}px)` }}>
      <div className="world" style={{ transform: `scale(${zoom})` }}>
        {children}
      </div>
    </div>
  );
}
