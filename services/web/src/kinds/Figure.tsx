import { useEffect, useState } from "react";
import type { Editor } from "../editor/Editor";
import { set } from "../editor/actions";
import { useEditor, useEditorState } from "../editor/context";
import { DEFAULTS } from "../generated/model";
import { shapeMarks } from "./Shape";
import { SourcePanel } from "./SourcePanel";
import { type Fault, type FigureElement, type Picture, contentOf, pictureOf, scaleOf, sizeFor } from "./figures";
import { Drawing } from "./marks";
import type { ViewProps } from "./view";
import "./figure.css";

const TYPING_PAUSE_MS = 120;

/** Math or a diagram: the server's picture of its source. */
export function Figure({ element, canvasId, editor: input }: ViewProps<"math"> | ViewProps<"diagram">) {
  const { picture, fault, isOffline } = usePicture(canvasId, element);
  const scale = useEditingScale(element, Boolean(input));
  const { width, height } = picture && scale ? sizeFor(element, picture, scale) : element;
  const frame = shapeMarks({ ...DEFAULTS.shape, ...element, kind: "shape", width, height });
  return (
    <>
      <Drawing marks={frame} />
      <div className="figure" style={{ width, height, padding: element.padding }}>
        {fault && !input ? (
          <p className="figure-fault">{fault.reason}</p>
        ) : picture ? (
          <img src={picture.url} alt={element.name || element.text} data-stale={Boolean(fault)} draggable={false} />
        ) : (
          isOffline && <pre>{element.text}</pre>
        )}
      </div>
      {input && (
        <SourcePanel element={{ ...element, width, height }} fault={fault} isOffline={isOffline}>
          {input}
        </SourcePanel>
      )}
    </>
  );
}

/** The last picture that could be drawn, and what is wrong with the source now, if anything. */
function usePicture(canvasId: string, element: FigureElement) {
  const [shown, show] = useState<{ picture?: Picture; fault?: Fault; isOffline?: boolean }>();
  const status = useEditorState((state) => (shown?.isOffline ? state.status : ""));
  const content = contentOf(element);
  useEffect(() => {
    let isCurrent = true;
    const load = () =>
      pictureOf(canvasId, element).then(
        (made) =>
          isCurrent && show((old) => ("url" in made ? { picture: made } : { picture: old?.picture, fault: made })),
        () => isCurrent && show({ isOffline: true }),
      );
    const timer = setTimeout(load, shown ? TYPING_PAUSE_MS : 0);
    return () => ((isCurrent = false), clearTimeout(timer));
    // oxlint-disable-next-line exhaustive-deps -- The content stands for the element, and a new status is a retry.
  }, [canvasId, content, status]);
  return shown ?? {};
}

/** While its source is typed, the picture keeps its scale. The element takes the new size once, at the end. */
function useEditingScale(element: FigureElement, isEditing: boolean): number | undefined {
  const editor = useEditor();
  const [scale, setScale] = useState<number>();
  const { id } = element;
  useEffect(() => {
    const start = editor.element(id) as FigureElement | undefined;
    if (!isEditing || !start) return;
    let isCurrent = true;
    const kept = goodPicture(editor, start).then((picture) => scaleOf(start, picture));
    void kept.then((value) => isCurrent && setScale(value));
    return () => {
      isCurrent = false;
      void kept
        .then((value) => resize(editor, start, value))
        .then(() => editor.state.editing === id || setScale(undefined));
    };
  }, [editor, id, isEditing]);
  return scale;
}

async function resize(editor: Editor, start: FigureElement, scale: number): Promise<void> {
  const element = editor.replica.records.elements.get(start.id) as FigureElement | undefined;
  if (!element || element.removed || element.text === start.text) return;
  if (!element.text.trim()) return editor.commit([set(element.id, { removed: true })]);
  const picture = await goodPicture(editor, element);
  if (picture) editor.commit([set(element.id, sizeFor(element, picture, scale))]);
}

export const goodPicture = (editor: Editor, element: FigureElement) =>
  pictureOf(editor.canvasId, element).then(
    (made) => ("url" in made ? made : undefined),
    () => undefined,
  );
