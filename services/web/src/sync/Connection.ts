import { instance } from "../api/http";
import { currentSession, isDenial } from "../api/session";
import { type Unsaved, timeOf } from "./Cache";
import { Inbox } from "./Inbox";
import { Patient } from "./Patient";
import type { Replica } from "./Replica";
import { alias } from "./alias";
import { type AgentNotice, type Binary, type Message, type Restorable, decode, encode } from "./protocol";

export type Status = "connecting" | "saved" | "saving" | "offline";

const EMPTY_STATE = new Uint8Array([0]);
const [FIRST_RETRY_MS, LAST_RETRY_MS] = [200, 3000];
/** The server echoes this tab's presence, which is renewed every 15 seconds. */
const SILENCE_MS = 45_000;
/** With an edit under way the line is given up sooner, so that a dead one does not go on saying "saving". */
const [UNANSWERED_MS, SLOWEST_BYTES_PER_MS] = [10_000, 10];
const LARGE_BYTES = 10_000;
const TOO_BIG = 1009;
/** Any other message may speak of the updates before it. */
const OVERTAKING = ["update", "presence", "history"];

interface Events {
  status: (status: Status) => void;
  opened: () => void;
  closed: () => void;
  presence: (update: Uint8Array) => void;
  history: () => void;
  agent: (notice: AgentNotice) => void;
  /** Any notice that is not one of the others. */
  notice: (message: { type: string } & Record<string, unknown>) => void;
  restorable: (offer: Restorable) => void;
  refused: (reason: string) => void;
  /** The token no longer opens this canvas. */
  ended: (reason: string) => void;
}

/** Keeps a replica in step with the server over /sync, and says truthfully whether its edits are stored. */
export class Connection extends Patient<Events> {
  private socket: WebSocket | undefined;
  private phase: "connecting" | "restarting" | "loading" | "live" | "offline" | "ended" = "connecting";
  private mustRestart = false;
  private epoch = "";
  /** The updates sent on this socket and not yet acknowledged. */
  private sent: Unsaved[] = [];
  private acknowledged = 0;
  private heldAfter = Infinity;
  private retryMs = FIRST_RETRY_MS;
  private timer: number | undefined;
  private readonly inbox: Inbox;
  private readonly listening = new AbortController();

  constructor(
    private readonly canvasId: string,
    private readonly replica: Replica,
  ) {
    super();
    this.inbox = new Inbox(replica);
    replica.on("unsaved", () => this.push());
  }

  start(): void {
    const options = { signal: this.listening.signal };
    addEventListener("online", () => this.phase === "offline" && this.open(), options);
    addEventListener("offline", () => this.drop(), options);
    this.open();
  }

  stop(): void {
    this.listening.abort();
    this.drop();
    clearTimeout(this.timer);
    this.phase = "ended";
  }

  /** Keep back the edits made after this time, so that they cannot overtake an undo. Infinity lets them all go. */
  holdAfter(time: number): void {
    this.heldAfter = time;
    this.push();
  }

  /** Connect afresh, under a new alias. */
  reopen(): void {
    if (!this.socket) return;
    this.drop("connecting");
    this.open();
  }

  sendPresence(payload: Uint8Array): void {
    this.send({ type: "presence", payload });
  }

  private open(): void {
    if (this.socket || this.phase === "ended") return;
    const query = new URLSearchParams({ notices: "1", instance, alias: alias(), epoch: this.replica.epoch ?? "" });
    const url = `${location.origin.replace(/^http/, "ws")}/sync/${this.canvasId}?${query}`;
    const socket = (this.socket = new WebSocket(url));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.watch();
    socket.onmessage = ({ data }) => {
      this.handle(decode(data));
      this.watch();
    };
    socket.onclose = ({ code }) => {
      if (code === TOO_BIG) this.refuse(this.sent[0], "That edit is over the limit of 32 MiB.");
      // A browser does not say why a handshake failed, so ask.
      if (this.phase === "connecting" || this.phase === "offline") void this.checkAccess();
      this.drop();
    };
    this.watch();
  }

  /** Give the line up if it stays silent from now on. */
  private watch(): void {
    if (!this.socket) return;
    const bytes = this.sent.reduce((sum, { update }) => sum + update.length, 0);
    const isAwaited = this.socket.readyState === WebSocket.CONNECTING || (bytes && this.phase === "live");
    this.after((isAwaited ? UNANSWERED_MS : SILENCE_MS) + bytes / SLOWEST_BYTES_PER_MS, () => this.drop());
  }

  private drop(phase: "offline" | "connecting" = "offline"): void {
    if (!this.socket) return;
    this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.inbox.empty();
    [this.socket, this.sent, this.acknowledged] = [undefined, [], 0];
    this.enter(phase);
    this.emit("closed", []);
    this.after(this.retryMs * (0.5 + Math.random()), () => this.open());
    this.retryMs = Math.min(LAST_RETRY_MS, this.retryMs * 2);
  }

  private handle(message: Message): void {
    if (message.type === "stored") return this.acknowledge(message.count);
    if (!OVERTAKING.includes(message.type)) this.inbox.empty();
    switch (message.type) {
      case "hello":
        return this.greeted(message.epoch, message.continues);
      case "diff":
        if (this.phase === "restarting") this.replica.restart(this.epoch, message.payload);
        else this.replica.receive([message.payload]);
        [this.mustRestart, this.retryMs] = [false, FIRST_RETRY_MS];
        this.enter("live");
        this.push();
        return this.emit("history", []);
      case "update":
        return this.inbox.add(message.payload);
      case "refused":
        if (message.update !== null) return this.refuse(this.sent[message.update - this.acknowledged], message.reason);
        return void this.checkAccess();
      case "gap":
        this.mustRestart = true;
        return;
      case "presence":
        return this.emit("presence", [message.payload]);
      case "restorable":
        return this.emit("restorable", [message]);
      case "agent":
        return this.emit("agent", [message]);
      case "history":
        return this.emit("history", []);
      default:
        return this.emit("notice", [message as never]);
    }
  }

  /** The update before it holds what the server derived from these edits, so the page is drawn once for both. */
  private acknowledge(count: number): void {
    const done = this.sent.splice(0, count - this.acknowledged);
    this.acknowledged = count;
    this.replica.atOnce(() => {
      this.inbox.empty();
      this.replica.stored(done);
    });
  }

  /** Unsaved edits go out before anything is asked for, so that one which loses a merge is still logged (rule P1). */
  private greeted(epoch: string, continues: boolean): void {
    this.epoch = epoch;
    if (continues) this.replica.continueIn(epoch);
    const restarts = this.mustRestart || epoch !== this.replica.epoch;
    this.enter(restarts ? "restarting" : "loading");
    this.push();
    this.send({ type: "stateVector", payload: restarts ? EMPTY_STATE : this.replica.stateVector() });
    this.emit("opened", []);
  }

  private push(): void {
    if ((this.phase === "loading" || this.phase === "live") && !this.mustRestart) {
      for (const unsaved of this.replica.unsaved.slice(this.sent.length)) {
        if (timeOf(unsaved) > this.heldAfter) break;
        // More typing must not put off the verdict on the line. A large edit does, by the time that it takes to send.
        if (this.sent.push(unsaved) === 1 || unsaved.update.length > LARGE_BYTES) this.watch();
        this.send({ type: "update", payload: unsaved.update });
      }
    }
    this.report();
  }

  private refuse(unsaved: Unsaved | undefined, reason: string): void {
    this.mustRestart = true;
    this.drop();
    if (unsaved) this.replica.settle([unsaved]);
    this.emit("refused", [reason]);
  }

  private async checkAccess(): Promise<void> {
    const error = await currentSession(this.canvasId).then(
      () => null,
      (reason: unknown) => reason,
    );
    if (isDenial(error)) {
      this.stop();
      this.emit("ended", [error.reason]);
    }
  }

  private send(message: Binary): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(encode(message));
  }

  private after(milliseconds: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(action, milliseconds);
  }

  private enter(phase: typeof this.phase): void {
    this.phase = phase;
    this.report();
  }

  /** "Saved" means that the server has reported every edit stored (rule P2). */
  private report(): void {
    const settled = this.replica.unsaved.length ? "saving" : "saved";
    const away = this.phase === "offline" || this.phase === "ended" ? "offline" : "connecting";
    this.emit("status", [this.phase === "live" ? settled : away]);
  }
}
