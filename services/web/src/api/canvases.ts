import { MAX_FILE_BYTES } from "../generated/model";
import { Refusal, callTool, request } from "./http";

export interface Listed {
  canvasId: string;
  name: string;
  revision: number;
  elements: number;
  updated: number;
}

export interface Listing {
  canvases: Listed[];
  nextCursor?: string;
}

export interface Made {
  canvasId: string;
  warnings?: string[];
}

/** The first `pages` pages of the list, as one. */
export async function listCanvases(query: string, archived: boolean, pages = 1): Promise<Listing> {
  const canvases = new Map<string, Listed>();
  let cursor: string | undefined;
  do {
    const listing: Listing = await callTool("list_canvases", { query, archived, cursor });
    for (const canvas of listing.canvases) canvases.set(canvas.canvasId, canvas);
    cursor = listing.nextCursor;
  } while (cursor && --pages);
  return { canvases: [...canvases.values()], nextCursor: cursor };
}

export const createCanvas = (): Promise<Made> => callTool("create_canvas", { name: "Untitled" });

export const duplicateCanvas = (canvasId: string): Promise<Made> => callTool("duplicate_canvas", { canvasId });

export const configure = (canvasId: string, fields: { name?: string; archived?: boolean }) =>
  callTool("edit_canvas", { canvasId, operations: [{ op: "configure", ...fields }] });

export async function importFile(file: File): Promise<Made> {
  if (file.size > MAX_FILE_BYTES) throw new Refusal("TOO_LARGE", "A file can be at most 32 MiB.", "");
  const body = await file.arrayBuffer().catch(() => {
    throw new Refusal("INVALID_FILE", "It cannot be read. It may be a folder.", "");
  });
  return request("/api/import", { method: "POST", body, query: { name: file.name.slice(-200) } });
}
