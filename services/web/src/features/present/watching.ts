import { create } from "zustand";
import type { Editor } from "../../editor/Editor";
import { type Component, isComponent } from "../../kinds/present/components";
import { type Filling, fetchSubmission, fillingOf, useFillings } from "../../kinds/present/submitting";
import { type State, stateOf } from "./states";

export interface Entry {
  element: Component;
  filling?: Filling;
  json: string;
  type: string;
  component: string;
  hasFailed: boolean;
}
interface Change {
  canvas_id: string;
  canvas_type: string;
  component: string;
  /** Null once the component is closed or deleted. */
  state: State | null;
}

/** The open components of every page, in view or not. */
export const useEntries = create<ReadonlyMap<string, Entry>>(() => new Map());
const listeners = new Set<(change: Change) => void>();

/** Each reader gets a copy of its own, so that no script can change what the editor holds. */
const read = (entry: Entry | undefined): State | null => (entry ? JSON.parse(entry.json) : null);

function subscribeAll(listener: (change: Change) => void) {
  const own = (change: Change) => listener(change);
  listeners.add(own);
  return () => void listeners.delete(own);
}

/** `window.impasto.canvas` */
export const canvasApi = {
  getState: (id: string) => read(useEntries.getState().get(id)),
  getAllStates: () => [...useEntries.getState().values()].map(read),
  subscribe: (id: string, listener: (state: State | null) => void) =>
    subscribeAll((change) => change.canvas_id === id && listener(change.state)),
  subscribeAll,
};

export function watchStates(editor: Editor): void {
  const { elements } = editor.replica.records;
  const components = new Set<string>();
  editor.replica.on("records", (touched) => {
    for (const id of touched ?? elements.keys())
      if (elements.has(id) && isComponent(elements.get(id)!)) components.add(id);
  });
  const refresh = () => refreshStates(editor, components);
  editor.replica.on("records", refresh);
  editor.store.subscribe((state, before) => {
    if (state.historyVersion !== before.historyVersion || state.status !== before.status) refresh();
  });
  useFillings.subscribe(refresh);
}

function refreshStates(editor: Editor, components: Set<string>): void {
  const [old, entries] = [useEntries.getState(), new Map<string, Entry>()];
  const { elements, pages } = editor.replica.records;
  for (const id of components) {
    const element = elements.get(id);
    if (!element || !isComponent(element) || element.removed || element.hidden || pages.get(element.page)?.removed)
      continue;
    const [known, filling] = [old.get(element.id), editor.canEdit ? fillingOf(element.id) : undefined];
    if (filling && "submission" in element && element.submission)
      void fetchSubmission(editor, element, element.submission);
    const isSame = known?.element === element && known.filling === filling;
    entries.set(element.id, isSame ? known : entryOf(element, filling));
  }
  if (!old.size && !entries.size) return;
  useEntries.setState(entries, true);
  for (const [id, entry] of new Map([...old, ...entries]))
    if (old.get(id)?.json !== entries.get(id)?.json) tell(entry, entries.get(id));
}

function entryOf(element: Component, filling?: Filling): Entry {
  const state = stateOf(element, filling);
  const [json, hasFailed] = [JSON.stringify(state), state.status === "failed"];
  return { element, filling, json, type: state.canvas_type, component: state.component, hasFailed };
}

function tell({ element, type, component }: Entry, now: Entry | undefined): void {
  for (const listener of listeners)
    try {
      listener({ canvas_id: element.id, canvas_type: type, component, state: read(now) });
    } catch (error) {
      reportError(error);
    }
}
