import { nanoid } from "nanoid";
import { Refusal, messageOf, post, request } from "../../api/http";
import type { Editor } from "../../editor/Editor";
import { alias } from "../../sync/alias";
import { watchDrawing } from "./watching";

export interface Words {
  type: "words";
  text: string;
}

/** `arguments` and `result` are JSON, cut short if long. */
export interface Action {
  type: "action";
  tool: string;
  arguments: string;
  result?: string;
  problem?: string;
  code?: string;
  milliseconds?: number;
}

export interface Exchange {
  text: string;
  time: number;
  model: string;
  parts: (Words | Action)[];
  status: "running" | "done" | "stopped" | "failed";
  problem: { code: string; reason: string; hint: string } | null;
  turnId: string | null;
  doing: string;
  isRetry: boolean;
}

export interface ListedChat {
  id: string;
  title: string;
  time: number;
}

export interface Preset {
  label: string;
  baseUrl: string;
  key: "required" | "optional";
  images: boolean;
}

/** Only the owner is told more than the first three. */
export interface Provider {
  id: string;
  name: string;
  model: string;
  kind: string;
  baseUrl: string;
  images: boolean;
  guests: boolean;
  key: "none" | "saved" | "unreadable";
}

export interface Setup {
  providers: Provider[];
  isOwner: boolean;
  presets: Record<string, Preset>;
}

export type Form = Partial<Omit<Provider, "key">> & { kind: string; key?: string; default?: boolean };

export const adviceOf = (error: unknown) =>
  error instanceof Refusal ? `${error.reason} ${error.hint}` : messageOf(error);

// The canvas is in the query because a share link's cookie is found by it.
export const readSetup = (canvas: string) => request<Setup>("/api/assistant/providers", { query: { canvas } });
export const prepare = (canvas: string, providerId: string) =>
  post("/api/assistant/prepare", { providerId }, { canvas });

export const saveProvider = (form: Form) => post<{ id: string }>("/api/assistant/providers", form);
export const removeProvider = (id: string) => request(`/api/assistant/providers/${id}`, { method: "DELETE" });
export const browseModels = (form: Form) => post<{ models: string[] }>("/api/assistant/models", form);
export const tryProvider = (form: Form) => post<{ callsTools?: boolean }>("/api/assistant/test", form);

/** A secret, which keeps this browser's chats from the other people on a share link. */
const browser = localStorage.getItem("impasto.assistant.browser") ?? nanoid();
localStorage.setItem("impasto.assistant.browser", browser);
export const query = { browser };

export const chatsPath = (canvas: string) => `/api/canvases/${canvas}/chats`;
export const listChats = async (canvas: string) =>
  (await request<{ chats: ListedChat[] }>(chatsPath(canvas), { query })).chats;
export const deleteChat = (canvas: string, chat: string) =>
  request(`${chatsPath(canvas)}/${chat}`, { method: "DELETE", query });
export const stopChat = (canvas: string, chat: string) => post(`${chatsPath(canvas)}/${chat}/stop`, {}, query);
export const readUndone = async (canvas: string, chat: string) =>
  (await request<{ undone: Record<string, string> }>(`${chatsPath(canvas)}/${chat}/undone`, { query })).undone;

/** The model is given what the person is looking at. */
export function ask(editor: Editor, path: string, body: object) {
  const { page, selection } = editor.state;
  watchDrawing(editor);
  const view = { page, selection: selection.slice(0, 5000) };
  return post<{ chatId: string }>(chatsPath(editor.canvasId) + path, { ...body, view }, { ...query, alias: alias() });
}
