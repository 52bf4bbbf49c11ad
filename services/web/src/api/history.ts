import { callTool, post, request } from "./http";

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
  fields?: string[];
  undoneBy?: string;
}

export interface Proposal {
  id: string;
  actor: Actor;
  label: string | null;
  summary: string;
  ids: string[];
}

export interface Undone {
  changed: number;
  kept: { id: string; fields: string[]; reason: string }[];
}

export const listTurns = async (canvas: string, limit: number) =>
  (await request<{ turns: Turn[] }>(`/api/canvases/${canvas}/turns`, { query: { limit: `${limit}` } })).turns;

export const listProposals = async (canvas: string) =>
  (await request<{ proposals: Proposal[] }>(`/api/canvases/${canvas}/proposals`)).proposals;

export const decideProposal = (canvas: string, id: string, accept: boolean) =>
  post(`/api/canvases/${canvas}/proposals/${id}`, { accept });

export const undoTurn = (canvasId: string, turnId: string): Promise<Undone> =>
  callTool("undo_turn", { canvasId, turnId });
