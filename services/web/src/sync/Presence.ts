import { Awareness, applyAwarenessUpdate, encodeAwarenessUpdate, removeAwarenessStates } from "y-protocols/awareness";
import { Doc } from "yjs";
import type { Box } from "../model/geometry";
import type { Point } from "../model/records";

/** What others see of someone. None of it is stored. */
export interface PresenceState {
  name: string;
  /** The actor's key, from which its colour follows. */
  key: string;
  page: string;
  cursor: Point | null;
  selection: string[];
  /** Where a gesture in progress has put elements (rule P5). */
  gesture: (Box & { id: string; rotation?: number })[];
  /** The lines of what is being drawn, which is no element yet. */
  sketch: Point[][];
  /** The part of the page on their screen. */
  view: Box | null;
}

export interface Participant extends PresenceState {
  client: number;
}

const SEND_EVERY_MS = 33;
export const MAX_LISTED = 200;
/** The server drops a state of more than 64 KiB. */
const MAX_BYTES = 60_000;

export class Presence {
  private readonly awareness = new Awareness(new Doc());
  private state: Partial<PresenceState> = {};
  private timer: number | undefined;

  constructor(
    private readonly send: (update: Uint8Array) => void,
    onOthers: (others: Participant[]) => void,
  ) {
    const { awareness } = this;
    awareness.on("update", (_: unknown, origin: unknown) => {
      if (origin === "local") this.send(encodeAwarenessUpdate(awareness, [awareness.clientID]));
    });
    awareness.on("change", (_: unknown, origin: unknown) => origin !== "local" && onOthers(this.others()));
  }

  /** Cheap enough for every frame: the work is done once for each message. */
  set(fields: Partial<PresenceState>): void {
    Object.assign(this.state, fields);
    if (this.timer === undefined) this.timer = window.setTimeout(() => this.publish(), SEND_EVERY_MS);
  }

  receive(update: Uint8Array): void {
    applyAwarenessUpdate(this.awareness, update, "server");
  }

  connected(): void {
    this.set({});
  }

  disconnected(): void {
    const clients = this.others().map(({ client }) => client);
    removeAwarenessStates(this.awareness, clients, "server");
    // Or the same states, sent again on reconnecting, would be taken for old news.
    for (const client of clients) this.awareness.meta.delete(client);
  }

  stop(): void {
    this.awareness.destroy();
  }

  private publish(): void {
    this.timer = undefined;
    const { selection = [], gesture = [] } = this.state;
    for (let most = MAX_LISTED; ; most >>= 1) {
      const state = { ...this.state, selection: selection.slice(0, most), gesture: gesture.slice(0, most) };
      if (!most || JSON.stringify(state).length < MAX_BYTES) return this.awareness.setLocalState(state);
    }
  }

  private others(): Participant[] {
    return [...this.awareness.getStates()]
      .filter(([client]) => client !== this.awareness.clientID)
      .map(([client, state]) => participant(client, state));
  }
}

const list = (value: unknown, most = MAX_LISTED) => (Array.isArray(value) ? value.slice(0, most) : []);
const isNumber = (value: unknown) => typeof value === "number" && Math.abs(value) < 1e10;
const isPoint = (value: unknown): value is Point => Array.isArray(value) && value.length === 2 && value.every(isNumber);

function isBox(value: unknown): value is Box {
  const { x, y, width, height } = (value ?? {}) as Box;
  return [x, y, width, height].every(isNumber) && width >= 0 && height >= 0;
}

/** Any Yjs client may join, so nothing about a state's shape can be assumed. */
function participant(client: number, state: Record<string, unknown>): Participant {
  const key = typeof state.key === "string" ? state.key.slice(0, 200) : `${client}`;
  return {
    client,
    key,
    name: (typeof state.name === "string" && state.name.slice(0, 80)) || "Guest",
    page: typeof state.page === "string" ? state.page : "",
    cursor: isPoint(state.cursor) ? state.cursor : null,
    selection: list(state.selection).filter((id) => typeof id === "string"),
    gesture: list(state.gesture)
      .filter((box) => typeof box?.id === "string" && isBox(box))
      .map(({ id, x, y, width, height, rotation }) => ({
        id,
        x,
        y,
        width,
        height,
        ...(isNumber(rotation) && { rotation }),
      })),
    sketch: list(state.sketch).map((line) => list(line, 2000).filter(isPoint)),
    view: isBox(state.view) ? state.view : null,
  };
}
