import { type PointerEvent, useState } from "react";
import { toast } from "sonner";
import type { Editor } from "../../editor/Editor";
import { setting } from "../../editor/actions";
import { toPage } from "../../editor/camera";
import { useEditor, useEditorState } from "../../editor/context";
import { usePreferences } from "../../editor/preferences";
import { DraftInput } from "../../ui/DraftInput";

const AXES = ["verticalGuides", "horizontalGuides"] as const;
const [MOST, FARTHEST, RULER] = [200, 1_000_000, 20];

function write(editor: Editor, axis: 0 | 1, places: number[]): void {
  const kept = [...new Set(places)].filter((at) => Math.abs(at) <= FARTHEST).toSorted((a, b) => a - b);
  if (kept.length > MOST) return void toast.error(`A canvas holds at most ${MOST} guides each way.`);
  editor.commit([setting("settings", "canvas", { [AXES[axis]]: kept })]);
}

/** While the rulers show, a guide is dragged out of one, and back onto it to remove it. */
export function Guides() {
  const editor = useEditor();
  const settings = useEditorState((state) => state.settings);
  const isMovable = usePreferences((state) => state.rulers) && editor.canEdit;
  const hasAny = AXES.some((name) => settings[name].length);
  return editor.canEdit && (isMovable || hasAny) ? <Lines isMovable={isMovable} /> : null;
}

function Lines({ isMovable }: { isMovable: boolean }) {
  const editor = useEditor();
  const settings = useEditorState((state) => state.settings);
  const camera = useEditorState((state) => state.camera);
  const [drag, setDrag] = useState<{ axis: 0 | 1; from?: number; to?: number }>();

  const dragging = (axis: 0 | 1, from?: number) => {
    const reached = ({ clientX, clientY }: PointerEvent) =>
      [clientX, clientY][axis]! > RULER ? Math.round(toPage(camera, [clientX, clientY])[axis]) : undefined;
    return {
      onPointerDown(event: PointerEvent) {
        event.currentTarget.setPointerCapture(event.pointerId);
        setDrag({ axis, from, to: from });
      },
      onPointerMove: (event: PointerEvent) => drag && setDrag({ ...drag, to: reached(event) }),
      onPointerCancel: () => setDrag(undefined),
      onPointerUp() {
        const others = settings[AXES[axis]].filter((at) => at !== from);
        if (drag && drag.to !== from) write(editor, axis, drag.to === undefined ? others : [...others, drag.to]);
        setDrag(undefined);
      },
    };
  };
  const placed = (axis: 0 | 1, at: number) => ({
    [axis ? "top" : "left"]: Math.round((at - (axis ? camera.y : camera.x)) * camera.zoom),
  });

  return (
    <div className="design-guides" data-movable={isMovable} aria-hidden>
      {([0, 1] as const).flatMap((axis) =>
        settings[AXES[axis]].map((at) => (
          <i
            key={`${axis} ${at}`}
            data-axis={axis}
            data-lifted={drag?.axis === axis && drag.from === at}
            style={placed(axis, at)}
            {...dragging(axis, at)}
          />
        )),
      )}
      {drag?.to !== undefined && (
        <i data-axis={drag.axis} style={placed(drag.axis, drag.to)}>
          <span>{drag.to}</span>
        </i>
      )}
      {isMovable && ([0, 1] as const).map((axis) => <b key={axis} data-axis={axis} {...dragging(axis)} />)}
    </div>
  );
}

export function GuideControls() {
  const editor = useEditor();
  const settings = useEditorState((state) => state.settings);
  const typed = (axis: 0 | 1, text: string) => {
    const places = text
      .split(/[\s,;]+/)
      .filter(Boolean)
      .map(Number);
    if (places.every(Number.isFinite)) write(editor, axis, places);
    else toast.error("Guides are numbers with commas between them, such as 80, 540.");
  };
  return (
    <div className="controls" role="group" aria-label="Guides">
      {([0, 1] as const).map((axis) => (
        <label key={axis} className="field" title="Or show the rulers, and drag a guide out of one.">
          <span>{axis ? "Horizontal guides" : "Vertical guides"}</span>
          <DraftInput
            className="input"
            placeholder="None"
            value={settings[AXES[axis]].join(", ")}
            onCommit={(text) => typed(axis, text)}
          />
        </label>
      ))}
    </div>
  );
}
