import { DEFAULTS } from "../../generated/model";
import type { Element } from "../../model/records";

/** Each kind's name in states. A chart's is its type. */
export const COMPONENTS = {
  chart: "chart",
  form: "form",
  markdown: "markdown",
  status: "status_panel",
  terminal: "terminal_canvas",
  tracker: "agent_operation_tracker",
  views: "view_orchestrator",
  workflow: "workflow_canvas",
} as const;

export type Component = Extract<Element, { kind: keyof typeof COMPONENTS }>;
export type Form = Extract<Element, { kind: "form" }>;

export const isComponent = (element: Element): element is Component => element.kind in COMPONENTS;

/** A component's own fields, without those that every element has. */
export const contentOf = (element: Component) =>
  Object.entries(element).filter(([name]) => name === "canvasType" || !(name === "id" || name in DEFAULTS.markdown));
