import { type ReactNode, useEffect, useRef, useState } from "react";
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
import { World } from "./World";
import { Input } from "./input";
import { listenForTransfers } from "./transfers";
import "./stage.css";

/** It fills the window. Its children are laid over it, in screen pixels. */
export function Stage({ children }: { children?: ReactNode }) {
  const editor = useEditor();
  const stage = useRef<HTMLDivElement>(null);
  const [input] = useState(() => new Input(editor));
  const tool = useEditorState((state) => state.tool);
  useEffect(() => {
    const listening = new AbortController();
    input.listen(stage.current!, listening.signal);
    listenForTransfers(editor, input, listening.signal);
    return () => listening.abort();
  }, [editor, input]);

  return (
    <>
      <StageMenu onOpen={() => input.cancel()}>
        <div
          ref={stage}
          className="stage"
          data-tool={tool}
          role="application"
          aria-label="Canvas"
          aria-describedby="stage-help"
          tabIndex={0}
        >
          <World>
            <Boards />
            <Slot name="Under" />
            <Grid />
            <Elements />
            <Slot name="Over" />
            <CropGhost />
          </World>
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
