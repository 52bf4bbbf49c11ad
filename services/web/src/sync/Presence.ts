import { Awareness, applyAwarenessUpdate, encodeAwarenessUpdate, removeAwarenessStates } from "y-protocols/awareness";
import { Doc } from "yjs";
import type { Box } from "../model/geometry";
import type { Point } from "../model/records";

/** What others see of someone. None of it is stored. */
export interface PresenceState {
  name: string;
  page: string;
  cursor: Point | null;
  selection: string[];
  /** Where a gesture in progress has put elements (rule P5). */
  gesture: (Box & { id: string })[];
}

export interface Participant extends PresenceState {
  client: number;
  color: string;
}

const COLORS = ["#d6336c", "#0c8599", "#d9480f", "#2b8a3e", "#7048e8", "#1971c2", "#a61e4d", "#5c940d"];
const SEND_EVERY_MS = 33;
const MAX_LISTED = 200;

export class Presence {
  private readonly awareness = new Awareness(new Doc());
  private timer: number | undefined;

  constructor(
    private readonly send: (update: Uint8Array) => void,
    onOthers: (others: Participant[]) => void,
  ) {
    this.awareness.on("update", (_: unknown, origin: unknown) => origin === "local" && this.sendSoon());
    this.awareness.on("change", (_: unknown, origin: unknown) => origin !== "local" && onOthers(this.others()));
  }

  set(fields: Partial<PresenceState>): void {
    const state = { ...this.awareness.getLocalState(), ...fields };
    const [selection, gesture] = [state.selection?.slice(0, MAX_LISTED), state.gesture?.slice(0, MAX_LISTED)];
    this.awareness.setLocalState({ ...state, selection, gesture });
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

  private sendSoon(): void {
    if (this.timer !== undefined) return;
    this.timer = window.setTimeout(() => {
      this.timer = undefined;
      this.send(encodeAwarenessUpdate(this.awareness, [this.awareness.clientID]));
    }, SEND_EVERY_MS);
  }

  private others(): Participant[] {
    return [...this.awareness.getStates()]
      .filter(([client]) => client !== this.awareness.clientID)
      .map(([client, state]) => participant(client, state));
  }
}

/** Any Yjs client may join, so nothing about a state's shape can be assumed. */
function participant(client: number, state: Record<string, unknown>): Participant {
  const list = (value: unknown) => (Array.isArray(value) ? value.slice(0, MAX_LISTED) : []);
  const cursor = list(state.cursor);
  return {
    client,
    color: COLORS[client % COLORS.length]!,
    name: typeof state.name === "string" ? state.name.slice(0, 40) : "Guest",
    page: typeof state.page === "string" ? state.page : "",
    cursor: cursor.length === 2 && cursor.every(Number.isFinite) ? (cursor as Point) : null,
    selection: list(state.selection).filter((id) => typeof id === "string"),
    gesture: list(state.gesture)
      .filter((box) => typeof box?.id === "string" && [box.x, box.y, box.width, box.height].every(Number.isFinite))
      .map(({ id, x, y, width, height }) => ({ id, x, y, width, height })),
  };
}
