import { toast } from "sonner";
import { createStore } from "zustand";
import { shallow } from "zustand/shallow";
import { type Session, canEdit } from "../api/session";
import { type Awaited, Sheet } from "../model/Sheet";
import { type Element, inOrder } from "../model/records";
import { bindValues } from "../model/variables";
import type { Unsaved } from "../sync/Cache";
import { Connection, type Status } from "../sync/Connection";
import { Presence } from "../sync/Presence";
import { Replica } from "../sync/Replica";
import type { Link } from "../sync/early";
import type { Edit } from "../sync/edits";
import { Hands } from "./Hands";
import { Uploads } from "./Uploads";
import { type EditorState, initialState } from "./state";
import { rememberStyle } from "./styles";

/** Fields that the server derives nothing from. */
const INERT = new Set(["fill", "stroke", "color", "opacity", "z", "name", "locked", "groups", "strokeStyle"]);
const PLACING = new Set([...INERT, "x", "y", "rotation"]);

/** One open canvas. It joins the replica, the connection and presence to the state that components read. */
export class Editor {
  readonly store = createStore(initialState);
  readonly replica: Replica;
  readonly sheet = new Sheet();
  readonly connection: Connection;
  readonly presence: Presence;
  readonly uploads: Uploads;
  readonly canEdit: boolean;
  readonly hands = new Hands(() => this.state.lock !== null);
  /** A press that began before a lock may still end in an edit (rule P1). */
  isInGesture = false;
  private connectionStatus: Status = "connecting";
  private pageRead: string | undefined;
  private awaited = { from: [] as Unsaved[], ids: new Map<string, Awaited>() };
  private lastSelected: { from: unknown[]; elements: Element[] } = { from: [], elements: [] };

  /** Without a link it has an empty replica, and never connects. */
  constructor(
    readonly canvasId: string,
    readonly session: Session,
    link?: Link,
  ) {
    this.replica = link?.replica ?? new Replica();
    this.canEdit = canEdit(session);
    const connection = (this.connection = link?.connection ?? new Connection(canvasId, this.replica));
    const presence = (this.presence = new Presence(
      (update) => connection.sendPresence(update),
      (others) => this.set({ others }),
    ));
    this.uploads = new Uploads(canvasId, () => this.report(this.connectionStatus));
    const historyChanged = () => this.set({ historyVersion: this.state.historyVersion + 1 });
    connection.on("status", (status) => this.report(status));
    connection.on("ended", (ended) => this.set({ ended }));
    connection.on("presence", (update) => presence.receive(update));
    connection.on("opened", () => (presence.connected(), void this.uploads.sendWaiting()));
    connection.on("closed", () => presence.disconnected());
    connection.on("history", historyChanged);
    this.replica.on("records", (touched) => (this.refresh(touched), historyChanged()));
    this.replica.on("unsaved", () => (this.refresh([]), historyChanged()));
    this.store.subscribe((state, before) => this.follow(state, before));
    presence.set({ name: session.name });
  }

  /** Call it once all listeners are in place. */
  async start(): Promise<void> {
    await this.uploads.load();
    this.replica.releaseEvents();
    this.connection.releaseEvents();
  }

  /** For one that the page outlives. Its listeners and timers would otherwise keep all of its records in memory. */
  stop(): void {
    this.hands.stop();
    this.presence.stop();
  }

  get state(): EditorState {
    return this.store.getState();
  }

  set(fields: Partial<EditorState>): void {
    this.store.setState(fields);
  }

  /** Resolves when the state is ready, or the time is up. */
  until(isReady: (state: EditorState) => boolean, milliseconds?: number): Promise<void> {
    return new Promise((resolve) => {
      if (isReady(this.state)) return resolve();
      const done = () => (unsubscribe(), clearTimeout(timer), resolve());
      const unsubscribe = this.store.subscribe((state) => isReady(state) && done());
      const timer = milliseconds === undefined ? undefined : setTimeout(done, milliseconds);
    });
  }

  /** An element of this page as it now looks. */
  element(id: string): Element | undefined {
    return this.sheet.get(id);
  }

  /** Each command asks for it to say whether it is enabled, so it is worked out once. */
  selected(): Element[] {
    const { selection } = this.state;
    const from = [selection, this.sheet.ordered, this.sheet.live];
    if (from.some((part, index) => part !== this.lastSelected.from[index]))
      this.lastSelected = { from, elements: selection.map((id) => this.element(id)).filter((one) => !!one) };
    return this.lastSelected.elements;
  }

  /** The part of the selection that may be changed. */
  unlocked(): Element[] {
    return this.canEdit && !this.isFrozen ? this.selected().filter(({ locked }) => !locked) : [];
  }

  /** Whether a lock keeps this person from starting an edit. One that is under way can be finished. */
  get isFrozen(): boolean {
    const { lock, editing, cropping } = this.state;
    return lock !== null && !this.isInGesture && !editing && !cropping;
  }

  sayLocked(): void {
    toast(`${this.state.lock?.holder.name} has locked the canvas. Unlock it to edit.`, { id: "locked" });
  }

  /** Whether the lock stops what the person is now starting, which they are then told. Ask before any slow work. */
  holdsOff(): boolean {
    const isStopped = this.isFrozen && this.hands.areStarting;
    if (isStopped) this.sayLocked();
    return isStopped;
  }

  /** Write edits as one event, and end the gesture that led to them. */
  commit(edits: Edit[]): void {
    if (this.canEdit && edits.length && !this.holdsOff()) this.replica.edit(edits);
    rememberStyle(this.element(this.state.selection[0] ?? ""), edits);
    if (this.state.preview.size || this.state.lifted) this.set({ preview: new Map(), lifted: null });
  }

  /** An edit is not saved while the image that it shows is still on its way. */
  private report(status: Status): void {
    this.connectionStatus = status;
    this.set({ status: status === "saved" && this.uploads.isWaiting ? "saving" : status });
  }

  private follow(state: EditorState, before: EditorState): void {
    const { page, selection, preview, others, cropping } = state;
    if (state.lock && !this.isInGesture && ((state.editing && !before.editing) || (cropping && !before.cropping))) {
      this.set({ editing: null, cropping: null, preview: new Map() });
      return this.sayLocked();
    }
    if (page !== before.page || selection !== before.selection) this.presence.set({ page, selection });
    if (page !== before.page && state.editing) this.set({ editing: null });
    if (cropping && (state.tool !== "select" || !shallow(selection, [cropping]))) this.set({ cropping: null });
    if (page !== before.page || state.editing !== before.editing)
      this.refresh([state.editing, before.editing].filter((id) => id !== null));
    else if (preview !== before.preview || others !== before.others) this.set({ live: this.withGestures() });
  }

  /** `touched` names the only elements that may have changed. */
  private refresh(touched?: string[]): void {
    const { records, unsaved } = this.replica;
    const settings = records.settings.get("canvas");
    if (!settings) return void (this.pageRead = undefined);
    const pages = inOrder([...records.pages.values()].filter(({ removed }) => !removed));
    const page = pages.find(({ id }) => id === this.state.page)?.id ?? pages[0]?.id ?? "page1";
    const boards = [...records.boards.values()].filter((board) => board.page === page && !board.removed);
    const { editing } = this.state;

    // Someone who is typing keeps their element, even if another removes it. They are then offered Restore.
    const isShown = (element: Element) =>
      element.page === page && !element.hidden && (!element.removed || element.id === editing);
    const changed = bindValues(records, page === this.pageRead ? touched : undefined);
    this.pageRead = page;
    if (unsaved !== this.awaited.from) this.awaited = { from: unsaved, ids: awaitedBy(unsaved) };
    this.sheet.read(records.elements, isShown, this.awaited.ids, changed);

    this.set({
      loaded: true,
      settings,
      page,
      pages: shallow(pages, this.state.pages) ? this.state.pages : pages,
      boards: shallow(boards, this.state.boards) ? this.state.boards : boards,
      elements: this.sheet.ordered,
      live: this.withGestures(),
    });
  }

  private withGestures(): Map<string, Element> {
    const { preview, others, lifted } = this.state;
    const gestures = new Map<string, Element>();
    for (const entry of others.flatMap(({ gesture }) => gesture)) {
      const element = this.sheet.atRest(entry.id);
      if (element) gestures.set(entry.id, { ...element, ...entry } as Element);
    }
    for (const [id, element] of preview) gestures.set(id, element);
    this.sheet.overlay(gestures, lifted);
    return this.sheet.live;
  }
}

function awaitedBy(unsaved: Unsaved[]): Map<string, Awaited> {
  const awaited = new Map<string, Awaited>();
  for (const edit of unsaved.flatMap(({ edits }) => edits)) {
    const setsOnly = (names: Set<string>) =>
      edit.type === "set" && Object.keys(edit.fields).every((name) => names.has(name));
    if (!setsOnly(PLACING)) awaited.set(edit.id, "size");
    else if (!setsOnly(INERT) && !awaited.has(edit.id)) awaited.set(edit.id, "routes");
  }
  return awaited;
}
