import { keyOf } from "../../api/history";
import { absolutePoints, outlineOf } from "../../model/geometry";
import type { Element, Point } from "../../model/records";
import { MAX_LISTED, type PresenceState } from "../../sync/Presence";
import { alias, setAlias } from "../../sync/alias";
import type { AgentNotice } from "../../sync/protocol";
import type { Editor } from "../Editor";
import { framing, goToPage, setZoom, showElements, viewOf } from "../framing";
import type { View } from "../views";
import { offerUnseen } from "./arrivals";
import { colorOf, dealColors } from "./colors";
import { ownKey } from "./describe";
import { lightUp, useTogether } from "./store";

/** An agent has no connection to close, so it counts as here for a while after each call. */
const AGENT_STAYS_MS = 60_000;
const [MAX_SKETCHED, MAX_SKETCH_POINTS] = [20, 1200];

export function sharePresence(editor: Editor): void {
  showName(editor);
  editor.presence.set({ key: ownKey(editor), view: viewOf(editor) });
  editor.store.subscribe((state, before) => {
    if (state.preview !== before.preview) editor.presence.set(gestureOf(editor));
    // A follower's view stays put, or two who follow each other would zoom out for ever.
    if (state.camera !== before.camera && useTogether.getState().following === null)
      editor.presence.set({ view: viewOf(editor) });
  });
}

export function rename(editor: Editor, name: string): void {
  const before = alias();
  setAlias(name);
  if (alias() === before) return;
  showName(editor);
  editor.connection.reopen();
}

function showName(editor: Editor): void {
  const name = alias() || editor.session.name;
  useTogether.setState({ name });
  editor.presence.set({ name });
}

/** Elements that exist travel as boxes. New ones, and a line that is being reshaped, travel as outlines. */
function gestureOf(editor: Editor): Pick<PresenceState, "gesture" | "sketch"> {
  const [gesture, drawn]: [PresenceState["gesture"], Element[]] = [[], []];
  const { preview, lifted } = editor.state;
  for (const moving of lifted?.ids ?? preview.keys()) {
    const element = editor.element(moving) ?? preview.get(moving); // With its route, if it is an arrow.
    if (!element) continue;
    const { id, x, y, width, height, rotation } = element;
    const record = editor.replica.records.elements.get(id);
    const isReshaped =
      !lifted &&
      preview.size === 1 &&
      "points" in element &&
      record &&
      "points" in record &&
      record.points !== element.points;
    if (!record || isReshaped) drawn.push(element);
    else gesture.push({ id, x, y, width, height, rotation });
    if (gesture.length + drawn.length === MAX_LISTED) break;
  }
  return { gesture, sketch: sketchOf(drawn.slice(0, MAX_SKETCHED)) };
}

function sketchOf(drawn: Element[]): Point[][] {
  return drawn.map((element) => {
    const corners = "points" in element ? [] : outlineOf(element);
    const line = "points" in element ? absolutePoints(element) : [...corners, corners[0]!];
    const step = Math.ceil((line.length * drawn.length) / MAX_SKETCH_POINTS);
    return line
      .filter((_, index) => index % step === 0 || index === line.length - 1)
      .map(([x, y]) => [Math.round(x * 10) / 10, Math.round(y * 10) / 10]);
  });
}

export function watchColors(editor: Editor): void {
  const keys = (actors: { key: string }[]) => actors.map(({ key }) => key);
  const deal = () => dealColors([ownKey(editor), ...keys(editor.state.others)], keys(useTogether.getState().agents));
  editor.store.subscribe(({ others }, before) => others !== before.others && deal());
  useTogether.subscribe(({ agents }, before) => agents !== before.agents && deal());
}

export function watchAgents(editor: Editor): void {
  const timers = new Map<string, number>();
  const leave = (key: string) =>
    useTogether.setState(({ agents }) => ({ agents: agents.filter((a) => a.key !== key) }));
  editor.connection.on("closed", () => useTogether.setState({ agents: [] }));
  editor.connection.on("agent", ({ actor, ids, waiting, view }: AgentNotice) => {
    const [key, { agents }] = [keyOf(actor), useTogether.getState()];
    const known = agents.find((agent) => agent.key === key);
    const agent = { key, actor, waiting, ids: ids.length ? ids : (known?.ids ?? []), view: view ?? known?.view };
    useTogether.setState({ agents: known ? agents.map((a) => (a === known ? agent : a)) : [...agents, agent] });
    clearTimeout(timers.get(key));
    if (!waiting) timers.set(key, window.setTimeout(leave, AGENT_STAYS_MS, key));
    if (!ids.length) return;
    lightUp(ids, colorOf(key, true), actor.name);
    offerUnseen(editor, actor.name, ids);
  });
}

/** Keep the camera on whoever is followed, until this person moves it or the other leaves. */
export function watchFollowed(editor: Editor): void {
  let isMoving = false;
  let seen: string | undefined;
  let last: { view?: View; ids?: string[] } = {};
  function keepUp() {
    const { following, agents } = useTogether.getState();
    if (following === null) return void ([seen, last] = [undefined, {}]);
    const person = editor.state.others.find(({ client }) => client === following);
    const agent = agents.find(({ key }) => key === following);
    if (!person && !agent) return follow(null);
    const now = JSON.stringify([
      following,
      editor.state.pages.length,
      person?.page,
      person?.view,
      agent?.ids,
      agent?.view,
    ]);
    if (now === seen) return;
    [seen, isMoving] = [now, true];
    if (person) goToPage(editor, person.page);
    if (person?.view) editor.set({ camera: framing(editor, person.view) });
    if (agent?.view) goToPage(editor, agent.view.page);
    if (agent?.view && agent.view.zoom !== last.view?.zoom) setZoom(editor, agent.view.zoom);
    if (agent?.view && agent.view.playhead !== last.view?.playhead) editor.set({ playhead: agent.view.playhead });
    if (agent && agent.ids !== last.ids) showElements(editor, agent.ids);
    last = agent ?? {};
    isMoving = false;
  }
  useTogether.subscribe(keepUp);
  editor.store.subscribe((state, before) => {
    if (isMoving || useTogether.getState().following === null) return;
    if (state.camera !== before.camera || state.page !== before.page) follow(null);
    else if (state.others !== before.others || state.pages !== before.pages) keepUp();
  });
  addEventListener("keydown", ({ key }) => key === "Escape" && follow(null));
}

export const follow = (following: number | string | null) => useTogether.setState({ following });
