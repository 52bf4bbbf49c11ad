import { create } from "zustand";
import { callAs } from "../../api/history";
import { Refusal } from "../../api/http";
import type { Editor } from "../../editor/Editor";
import { newId } from "../../model/records";
import { type Answer, type Answers, type Problem, isBlank, problemsOf } from "./answers";
import type { Component, Form } from "./components";

/** One form in this tab. What is typed goes nowhere until it is submitted: viewers share the document and presence. */
export interface Filling {
  /** The controls' own text, by field. */
  typed: ReadonlyMap<string, string | boolean>;
  /** The fields whose errors show. */
  visited: ReadonlySet<string>;
  /** The values of a submission, which an editor's tab fetches. */
  received?: { submission: string; answers: Answers; name: string };
  isSending?: boolean;
  /** Why the server refused it. */
  refusal?: string;
}

const EMPTY: Filling = { typed: new Map(), visited: new Set() };
export const useFillings = create<ReadonlyMap<string, Filling>>(() => new Map());
export const fillingOf = (id: string, all = useFillings.getState()) => all.get(id) ?? EMPTY;
export const fill = (id: string, fields: Partial<Filling>) =>
  useFillings.setState((all) => new Map(all).set(id, { ...fillingOf(id, all), ...fields }), true);

/** What is typed outlasts a reload, and goes when its tab does. */
export function keepTyping({ session, canvasId }: Editor): void {
  const key = `impasto.forms/${session.user}/${canvasId}`;
  const kept: [string, [string, string | boolean][]][] = JSON.parse(sessionStorage.getItem(key) ?? "[]");
  for (const [id, typed] of kept) fill(id, { typed: new Map(typed) });
  useFillings.subscribe((all) => {
    const typing = [...all].filter(([, { typed }]) => typed.size).map(([id, { typed }]) => [id, [...typed]]);
    try {
      sessionStorage.setItem(key, JSON.stringify(typing));
    } catch {
      // The storage is full. Typing must go on without it.
    }
  });
}

export const receivedOf = (element: Component, { received }: Filling) =>
  "submission" in element && received?.submission === element.submission ? received : undefined;

/** What is typed, over what was last submitted or else the defaults. */
export function answersOf(form: Form, filling: Filling): Map<string, Answer> {
  const submitted = new Map(Object.entries(receivedOf(form, filling)?.answers ?? {}));
  const answers = new Map<string, Answer>();
  for (const { name, type, defaultValue, options = [] } of form.fields) {
    let value = filling.typed.get(name) ?? (form.submission ? submitted.get(name) : defaultValue);
    if (type === "number" && !isBlank(value)) value = Number(value);
    const values = options.map((option) => (typeof option === "string" ? option : option.value));
    if (type === "select") value = values.find((each) => `${each}` === `${value}`);
    if (type === "checkbox") value = value === true;
    if (value !== undefined && !isBlank(value)) answers.set(name, value);
  }
  return answers;
}

export const shownProblems = (form: Form, filling: Filling): Problem[] =>
  problemsOf(form, answersOf(form, filling)).filter(({ field }) => filling.visited.has(field));

/** The request id of a try whose answer never came, so that trying again cannot submit twice. */
const unanswered = new Map<string, string>();

export async function submit({ canvasId }: Editor, id: string, answers: Record<string, Answer | null>): Promise<void> {
  const what = JSON.stringify([id, answers]);
  const requestId = unanswered.get(what) ?? newId();
  unanswered.set(what, requestId);
  try {
    await callAs("submit_form", { canvasId, canvas_id: id, form_data: answers, requestId });
    unanswered.delete(what);
  } catch (error) {
    if (error instanceof Refusal && error.code !== "OUTCOME_UNKNOWN") unanswered.delete(what);
    throw error;
  }
}

const fetching = new Set<string>();

export async function fetchSubmission({ canvasId }: Editor, element: Component, submission: string): Promise<void> {
  const { id } = element;
  const key = `${id} ${submission}`;
  if (fetching.has(key) || fillingOf(id).received?.submission === submission) return;
  fetching.add(key);
  try {
    type Found = { form_data?: Answers; submitter?: { name: string } };
    const found = await callAs<"wait_for_form", Found>("wait_for_form", { canvasId, canvas_id: id, wait_seconds: 0 });
    const received = { submission, answers: found.form_data ?? {}, name: found.submitter?.name ?? "" };
    // A tab that was reloaded while it was sending still holds what it sent as typing.
    const told = (filling: Filling) =>
      element.kind === "form" && JSON.stringify([...answersOf(element, { ...filling, received })]);
    fill(id, { received, ...(told(fillingOf(id)) === told(EMPTY) && EMPTY) });
  } catch {
    // The next change of the canvas or of the connection tries again.
  } finally {
    fetching.delete(key);
  }
}
