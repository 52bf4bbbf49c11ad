import { createStore } from "zustand";
import { type Session, canEdit } from "../api/session";
import { type Element, inOrder } from "../model/records";
import { rerouted } from "../model/routing";
import { Connection } from "../sync/Connection";
import { Presence } from "../sync/Presence";
import { Replica } from "../sync/Replica";
import type { Edit } from "../sync/edits";
import { type EditorState, initialState } from "./state";

/** One open canvas. It joins the replica, the connection and presence to the state that components read. */
export class Editor {
  readonly store = createStore(initialState);
  readonly replica = new Replica();
  readonly connection: Connection;
  readonly presence: Presence;
  readonly canEdit: boolean;
  private shown = new Map<string, Element>();

  constructor(
    readonly canvasId: string,
    readonly session: Session,
  ) {
    this.canEdit = canEdit(session);
    const connection = (this.connection = new Connection(canvasId, this.replica));
    const presence = (this.presence = new Presence(
      (update) => connection.sendPresence(update),
      (others) => this.set({ others }),
    ));
    const historyChanged = () => this.set({ historyVersion: this.state.historyVersion + 1 });
    connection.on("status", (status) => this.set({ status }));
    connection.on("ended", (ended) => this.set({ ended }));
    connection.on("presence", (update) => presence.receive(update));
    connection.on("opened", () => presence.connected());
    connection.on("closed", () => presence.disconnected());
    connection.on("history", historyChanged);
    this.replica.on("records", () => (this.refresh(), historyChanged()));
    this.replica.on("unsaved", () => (this.refresh(), historyChanged()));
    this.store.subscribe((state, before) => this.follow(state, before));
    presence.set({ name: session.name });
  }

  async start(): Promise<void> {
    await this.replica.load(`impasto/${this.session.user}/${this.canvasId}`);
    this.connection.start();
  }

  get state(): EditorState {
    return this.store.getState();
  }

  set(fields: Partial<EditorState>): void {
    this.store.setState(fields);
  }

  /** An element of this page as it now looks. */
  element(id: string): Element | undefined {
    return this.shown.get(id);
  }

  selected(): Element[] {
    return this.state.selection.flatMap((id) => this.element(id) ?? []);
  }

  /** Write edits as one event, and end the gesture that led to them. */
  commit(edits: Edit[]): void {
    if (this.canEdit) this.replica.edit(edits);
    if (this.state.preview.size) this.set({ preview: new Map() });
  }

  private follow(state: EditorState, before: EditorState): void {
    const { page, selection, preview, others } = state;
    if (preview !== before.preview) {
      const gesture = [...preview.values()].map(({ id, x, y, width, height }) => ({ id, x, y, width, height }));
      this.presence.set({ gesture });
    }
    if (page !== before.page || selection !== before.selection) this.presence.set({ page, selection });
    const othersMoved = others !== before.others && [...others, ...before.others].some(({ gesture }) => gesture.length);
    if (page !== before.page || preview !== before.preview || state.editing !== before.editing || othersMoved)
      this.refresh();
  }

  private refresh(): void {
    const { records, unsaved } = this.replica;
    const settings = records.settings.get("canvas");
    if (!settings) return;
    const pages = inOrder([...records.pages.values()].filter(({ removed }) => !removed));
    const page = pages.find(({ id }) => id === this.state.page)?.id ?? pages[0]?.id ?? "page1";
    const { preview, others, editing } = this.state;

    const shown = new Map<string, Element>();
    for (const element of records.elements.values()) {
      // Someone who is typing keeps their element, even if another removes it. They are then offered Restore.
      if (element.page === page && !element.hidden && (!element.removed || element.id === editing))
        shown.set(element.id, element);
    }
    const moving = new Set([...preview.keys(), ...unsaved.flatMap(({ edits }) => edits.map(({ id }) => id))]);
    for (const box of others.flatMap(({ gesture }) => gesture)) {
      const element = shown.get(box.id);
      if (element) shown.set(box.id, { ...element, ...box });
      if (element && element.kind !== "arrow") moving.add(box.id);
    }
    for (const [id, element] of preview) shown.set(id, element);
    for (const element of moving.size ? shown.values() : []) {
      if (element.kind === "arrow" && [element.id, element.from, element.to].some((id) => id && moving.has(id))) {
        shown.set(
          element.id,
          rerouted(element, (id) => shown.get(id)),
        );
      }
    }
    this.shown = shown;

    const boards = [...records.boards.values()].filter((board) => board.page === page && !board.removed);
    this.set({ loaded: true, settings, pages, page, boards, elements: inOrder([...shown.values()]) });
  }
}
