import { problemsOf } from "../../kinds/present/answers";
import { COMPONENTS, type Component, contentOf } from "../../kinds/present/components";
import { type Filling, answersOf, receivedOf, shownProblems } from "../../kinds/present/submitting";

export interface State {
  canvas_id: string;
  canvas_type: string;
  component: string;
  [key: string]: unknown;
}

const snake = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** What `Component.state` gives on the server, with what is typed in this tab. A viewer has no `filling`. */
export function stateOf(element: Component, filling?: Filling): State {
  const state = {
    canvas_id: element.id,
    component: COMPONENTS[element.kind],
    title: element.name || null,
    ...Object.fromEntries(contentOf(element).map(([name, value]) => [snake(name), value])),
    ...("submission" in element && { submitted: Boolean(element.submission), submission: null }),
    ...particulars(element, filling),
  };
  return Object.fromEntries(Object.entries(state).filter(([, value]) => value != null)) as State;
}

function particulars(element: Component, filling?: Filling): object {
  switch (element.kind) {
    case "chart": {
      const { chartType, data } = element;
      return { component: chartType, chart_type: chartType.replace("_chart", ""), data_points: data, data: null };
    }
    case "markdown":
      return { content: element.text };
    case "tracker":
      return { operation_id: element.operationId || element.id, context: element.context ?? {} };
    case "terminal": {
      const lines = element.text ? element.text.replace(/\n$/, "").split("\n") : [];
      return { lines, cursor_pos: element.cursorPos ?? { row: lines.length, col: 0 } };
    }
    case "views": {
      const { activeViews, currentView, canvasGuidance } = element;
      const current = activeViews.find(({ view_id }) => view_id === currentView) ?? activeViews[0];
      return {
        current_view: current?.view_id ?? "",
        active_views: activeViews.map((view) => ({ status: "active", ...view })),
        canvas_guidance: canvasGuidance && { agent_id: "", what_youre_seeing: "", controls: [], ...canvasGuidance },
        form_data: filling && receivedOf(element, filling)?.answers,
      };
    }
    case "form": {
      const answers = filling ? answersOf(element, filling) : new Map();
      const fields = element.fields.map((field) => ({ type: "text", label: field.name, required: false, ...field }));
      // `submitted` waits for the values, so that a script which sees it can read them.
      const submitted = Boolean(element.submission) && (!filling || Boolean(receivedOf(element, filling)?.name));
      return {
        fields: null,
        form_schema: { fields },
        form_data: Object.fromEntries(answers),
        validation_errors: filling ? shownProblems(element, filling) : [],
        submit_enabled: Boolean(filling && !filling.isSending && !problemsOf(element, answers).length),
        submitted,
      };
    }
    default:
      return {};
  }
}
