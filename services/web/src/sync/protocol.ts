import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import type { Actor } from "../api/history";
import type { Fields, Root } from "../model/records";

const [SYNC, PRESENCE, NOTICE] = [0, 1, 100];
const SYNC_TYPES = ["stateVector", "diff", "update"] as const;

export interface Restorable {
  type: "restorable";
  cause: "superseded" | "removed";
  records: { root: Root; id: string; fields: Fields }[];
}

export interface AgentNotice {
  type: "agent";
  actor: Actor;
  /** What it has just changed. */
  ids: string[];
  /** Whether it waits in get_changes, and so would hear a comment. */
  waiting: boolean;
  /** Set if the call looked at its view, or moved it. */
  view: { page: string; board: string; selection: string[]; zoom: number; playhead: number } | null;
}

export type Binary = { type: (typeof SYNC_TYPES)[number] | "presence"; payload: Uint8Array };

export type Message =
  | Binary
  | { type: "hello"; epoch: string; continues: boolean; canWrite: boolean }
  | { type: "stored"; count: number }
  | { type: "refused"; code: string; reason: string; update: number | null }
  | { type: "gap" }
  | { type: "history" }
  | AgentNotice
  | Restorable;

export function decode(data: ArrayBuffer): Message {
  const decoder = decoding.createDecoder(new Uint8Array(data));
  const kind = decoding.readVarUint(decoder);
  if (kind === NOTICE) return JSON.parse(decoding.readVarString(decoder));
  const type = kind === SYNC ? SYNC_TYPES[decoding.readVarUint(decoder)]! : "presence";
  return { type, payload: decoding.readVarUint8Array(decoder) };
}

export function encode({ type, payload }: Binary) {
  return encoding.encode((encoder) => {
    encoding.writeVarUint(encoder, type === "presence" ? PRESENCE : SYNC);
    if (type !== "presence") encoding.writeVarUint(encoder, SYNC_TYPES.indexOf(type));
    encoding.writeVarUint8Array(encoder, payload);
  });
}
