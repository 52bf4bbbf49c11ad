import { create } from "zustand";
import type { Actor } from "../../api/history";
import type { Filled, Point } from "../../model/records";
import type { View } from "../views";

export type Comment = Filled<"comments">;

export interface Thread extends Comment {
  replies: Comment[];
}

/** Where a comment is about to be pinned. */
export type Pin = Pick<Comment, "page" | "element" | "x" | "y"> & { anchor: Point };

export interface Agent {
  key: string;
  actor: Actor;
  waiting: boolean;
  /** What it changed last. */
  ids: string[];
  view: View | undefined;
}

/** Elements that glow for a moment. */
export interface Light {
  serial: number;
  ids: string[];
  color: string;
  label?: string;
}

interface Together {
  name: string;
  agents: Agent[];
  lights: Light[];
  /** What the turn under the pointer changed. */
  highlighted: string[];
  /** A person's client id, or an agent's key. */
  following: number | string | null;
  threads: Thread[];
  showsResolved: boolean;
  openThread: string | null;
  newPin: Pin | null;
}

export const useTogether = create<Together>(() => ({
  name: "",
  agents: [],
  lights: [],
  highlighted: [],
  following: null,
  threads: [],
  showsResolved: false,
  openThread: null,
  newPin: null,
}));

/** As long as the animation in together.css. */
const GLOW_MS = 2400;
const MAX_LIGHTS = 6;
let serial = 0;

export function lightUp(ids: string[], color: string, label?: string): void {
  const light = { serial: serial++, ids, color, label };
  useTogether.setState(({ lights }) => ({ lights: [...lights, light].slice(-MAX_LIGHTS) }));
  setTimeout(() => useTogether.setState(({ lights }) => ({ lights: lights.filter((l) => l !== light) })), GLOW_MS);
}
