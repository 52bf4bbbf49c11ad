import { VisuallyHidden } from "radix-ui";
import { expose } from "../../api/expose";
import type { Feature } from "../../editor/features";
import { keepTyping } from "../../kinds/present/submitting";
import { offerForms } from "./asking";
import { canvasApi, useEntries, watchStates } from "./watching";

/** For agents that read the page. They are not live regions, or a screen reader would read out every update's JSON. */
function StateNodes() {
  const entries = useEntries();
  return [...entries].map(([id, { json, type, component, hasFailed }]) => (
    <VisuallyHidden.Root
      key={id}
      role={hasFailed ? "alert" : "log"}
      aria-live="off"
      aria-label={`State of ${component} ${id}`}
      data-canvas-state={component}
      data-canvas-type={type}
      data-canvas-id={id}
      style={{ contain: "strict" }}
    >
      {json}
    </VisuallyHidden.Root>
  ));
}

export default {
  start(editor) {
    expose("canvas", canvasApi);
    watchStates(editor);
    if (!editor.canEdit) return;
    keepTyping(editor);
    offerForms(editor);
  },
  Panels: StateNodes,
} satisfies Feature;
