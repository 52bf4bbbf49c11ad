import { type ComponentType, memo, useCallback, useLayoutEffect, useMemo, useRef, useSyncExternalStore } from "react";
import { useShallow } from "zustand/react/shallow";
import type { KindName } from "../../generated/model";
import { KINDS } from "../../kinds";
import type { ViewProps } from "../../kinds/view";
import type { Posed } from "../../model/animation/posing";
import { effectsOf } from "../../model/effects";
import { bounds, touches } from "../../model/geometry";
import type { Element } from "../../model/records";
import { withValues } from "../../model/variables";
import { nearView } from "../camera";
import { useEditor, useEditorState } from "../context";
import { TextInput } from "./TextInput";
import { Tiles } from "./Tiles";
import { isPaintable, isPaintedAt } from "./painting";

/** With more elements than this near the window, they are painted on tiles, and get no nodes of their own. */
export const CROWD = 600;

const isUnpaintable = (element: Element) => !isPaintable(element);

/** What is lifted need not be drawn again while it keeps its size. */
const withLook = (element: Element, look: Element | undefined): Posed =>
  look?.width === element.width && look.height === element.height ? { ...element, look } : element;

/** The elements near the window. One renders again only when it changes. */
export function Elements() {
  const editor = useEditor();
  const elements = useEditorState((state) => state.elements);
  useEditorState((state) => state.live);
  const lifted = useEditorState((state) => state.lifted?.ids);
  const editing = useEditorState((state) => state.editing);
  const poses = useSyncExternalStore(
    useCallback((changed) => (editor.sheet.on("posed", changed), () => editor.sheet.off("posed", changed)), [editor]),
    () => editor.sheet.poses,
  );
  const region = useEditorState(useShallow((state) => nearView(state.camera)));
  const isCrowded = useMemo(
    () => elements.length > CROWD && editor.sheet.hasMoreThan(CROWD, region),
    [editor, elements, region],
  );
  const scale = useEditorState(({ camera }) => (isCrowded ? camera.zoom * devicePixelRatio : 1));

  const near = isCrowded
    ? editor.sheet
        .those(isUnpaintable)
        .filter((element) => !isPaintedAt(element, scale))
        .flatMap(({ id }) => (poses.has(id) ? poses.get(id) : editor.element(id)) ?? [])
        .filter((element) => touches(region, bounds(element)))
    : editor.sheet.drawn(region);
  const edited = editor.element(editing ?? "");
  const shown = edited && !near.some(({ id }) => id === editing) ? [...near, edited] : near;
  return (
    <>
      {isCrowded && <Overview />}
      {isCrowded && lifted && <Overview isLifted />}
      {shown.map((element) => (
        <ElementView
          key={element.id}
          element={lifted?.has(element.id) ? withLook(element, editor.sheet.atRest(element.id)) : element}
          isEditing={element.id === editing}
        />
      ))}
    </>
  );
}

function Overview({ isLifted = false }) {
  const editor = useEditor();
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const tiles = new Tiles(editor, holder.current!, isLifted);
    return () => tiles.stop();
  }, [editor, isLifted]);
  return <div ref={holder} className="tiles" data-lifted={isLifted || undefined} aria-hidden />;
}

export const ElementView = memo(function ElementView({ element, isEditing }: { element: Posed; isEditing: boolean }) {
  const { x, y, width, height, rotation, opacity, scale = 1, look = element, layer } = element;
  const transform = `translate(${x}px, ${y}px) rotate(${rotation}deg)${scale === 1 ? "" : ` scale(${scale})`}`;
  return (
    <div
      className="element"
      data-id={element.id}
      data-kind={element.kind}
      data-editing={isEditing || undefined}
      data-moving={look !== element || undefined}
      style={{ width, height, opacity, transform, zIndex: layer }}
    >
      <Look element={look} isEditing={isEditing} />
    </div>
  );
});

const Look = memo(function Look({ element, isEditing }: { element: Element; isEditing: boolean }) {
  const { canvasId } = useEditor();
  const View = KINDS[element.kind].View as ComponentType<ViewProps<KindName>>;
  const effects = effectsOf(element);
  const view = (
    <View
      element={isEditing ? element : withValues(element)}
      canvasId={canvasId}
      editor={isEditing && <TextInput id={element.id} />}
    />
  );
  if (!effects) return view;
  return (
    <div className="effects" style={effects[0]}>
      <div className="effects" style={effects[1]}>
        {view}
      </div>
    </div>
  );
});
