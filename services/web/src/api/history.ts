import type { ToolArguments } from "../generated/tools";
import { alias } from "../sync/alias";
import { post, request } from "./http";

export interface Actor {
  user: string;
  name: string;
  kind: "human" | "agent";
  instance?: string;
}

export interface Turn {
  id: string;
  actor: Actor;
  time: number;
  revision: number;
  label?: string;
  tool?: string;
  added?: number;
  changed?: number;
  removed?: number;
  comments?: number;
  fields?: string[];
  roots?: string[];
  calls?: number;
  undoneBy?: string;
  toggle?: { turn: string; undone: boolean };
}

export interface Call {
  tool: string;
  time: number;
  milliseconds: number;
  actor: string;
  ok: boolean;
  code: string | null;
  approvedBy: string | null;
  /** This and `result` are JSON, cut short if long. */
  arguments: string;
  result: string;
}

export interface TurnDetails {
  calls: Call[];
  ids: string[];
}

export interface Proposal {
  id: string;
  actor: Actor;
  label: string | null;
  summary: string;
  ids: string[];
}

export interface Undone {
  ids: string[];
  changed: number;
  kept: { id: string; fields: string[]; reason: string }[];
  moreKept?: number;
}

export type Direction = "undo" | "redo";

export const keyOf = ({ user, instance = "" }: Pick<Actor, "user" | "instance">) => `${user}#${instance}`;

/** Call a tool under the name that this person chose. */
export const callAs = <Name extends keyof ToolArguments, Answer = unknown>(name: Name, given: ToolArguments[Name]) =>
  post<Answer>(`/api/tools/${name}`, given, { canvas: given.canvasId, alias: alias() });

export const readTurn = (canvas: string, turn: string) => request<TurnDetails>(`/api/canvases/${canvas}/turns/${turn}`);

export const takeStep = (canvas: string, direction: Direction) =>
  post<Undone & { turn: Turn }>(`/api/canvases/${canvas}/steps`, { direction }, { alias: alias() });

export const listTurns = async (canvas: string, limit: number) =>
  (await request<{ turns: Turn[] }>(`/api/canvases/${canvas}/turns`, { query: { limit: `${limit}` } })).turns;

export const listProposals = async (canvas: string) =>
  (await request<{ proposals: Proposal[] }>(`/api/canvases/${canvas}/proposals`)).proposals;

export const decideProposal = (canvas: string, id: string, accept: boolean) =>
  post(`/api/canvases/${canvas}/proposals/${id}`, { accept }, { alias: alias() });

export const undoTurn = (canvasId: string, turnId: string): Promise<Undone> =>
  callAs("undo_turn", { canvasId, turnId });
