import type { CSSProperties, ReactNode } from "react";
import { useEditorState } from "../context";

/** The paper, and on it what is drawn in page units. */
export function World({ children, inert }: { children: ReactNode; inert?: boolean }) {
  const { background, width } = useEditorState((state) => state.settings);
  const paper = { "--paper": background === "none" ? "transparent" : background } as CSSProperties;
  return (
    <div className="sheet" style={paper} data-endless={!width} inert={inert}>
      <Framed>{children}</Framed>
    </div>
  );
}

/**
 * A pan moves the outer layer, which the browser does without painting. The zoom is on an inner one, since a layer
 * that is scaled keeps its old pixels and blurs.
 */
function Framed({ children }: { children: ReactNode }) {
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
