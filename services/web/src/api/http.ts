import type { ToolArguments } from "../generated/tools";

/** The server's "no", with its cause. */
export class Refusal extends Error {
  constructor(
    readonly code: string,
    readonly reason: string,
    readonly hint: string,
  ) {
    super(reason);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Refusal ? error.reason : "The server cannot be reached.";
}

/** Tells this browser from others that share its token, so that each has its own turns. */
export const instance = localStorage.getItem("impasto.instance") ?? Math.random().toString(36).slice(2, 6);
localStorage.setItem("impasto.instance", instance);

interface Options extends RequestInit {
  query?: Record<string, string | undefined>;
}

const ATTEMPTS = 20;

async function send(path: string, { query, ...init }: Options): Promise<Response> {
  const parameters = Object.entries({ ...query, instance }).filter(([, value]) => value !== undefined);
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(`${path}?${new URLSearchParams(parameters)}`, init);
    // The server sets this only where it did nothing, as for a token over its rate, so any request can be sent again.
    const seconds = Number(response.headers.get("retry-after"));
    if (!seconds || attempt === ATTEMPTS) return response;
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds * (1 + Math.random())));
  }
}

async function opened<Answer>(response: Response): Promise<Answer> {
  const envelope = await response.json();
  if (!envelope.ok) throw new Refusal(envelope.code, envelope.reason, envelope.hint);
  return envelope;
}

export const request = async <Answer>(path: string, options: Options = {}) => opened<Answer>(await send(path, options));

export async function requestFile(path: string, options: Options = {}): Promise<Blob> {
  const response = await send(path, options);
  return response.ok ? response.blob() : opened(response);
}

export function post<Answer>(path: string, body: unknown, query?: Options["query"]): Promise<Answer> {
  const headers = { "content-type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body), query });
}

export function callTool<Name extends keyof ToolArguments, Answer = unknown>(
  name: Name,
  toolArguments: ToolArguments[Name],
): Promise<Answer> {
  // The canvas is in the query too, because a share link's cookie is found by it.
  return post(`/api/tools/${name}`, toolArguments, { canvas: toolArguments.canvasId });
}
