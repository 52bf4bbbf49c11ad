import { expose } from "../../api/expose";
import { request } from "../../api/http";
import type { Editor } from "../../editor/Editor";
import type { Feature } from "../../editor/features";
import { Caller } from "./Caller";

interface Registration {
  name: string;
  annotations: { readOnlyHint: boolean };
}

interface ModelContext {
  registerTool(tool: Registration & { execute(input: unknown): Promise<unknown> }): Promise<void>;
}

const modelContext = () => (document as { modelContext?: ModelContext }).modelContext;

/**
 * To find forms that declare tools, the polyfill would walk the whole page after every change, each frame of a drag
 * included. We have no such forms, and it has no option for that, so it is handed an observer that watches nothing.
 */
async function installPolyfill(): Promise<void> {
  const { initializeWebMCPPolyfill } = await import("@mcp-b/webmcp-polyfill");
  const Observer = MutationObserver;
  window.MutationObserver = class extends Observer {
    override observe(): void {}
  };
  try {
    initializeWebMCPPolyfill();
  } finally {
    window.MutationObserver = Observer;
  }
}

/** Gives the names, once all are registered. `?toolsets=` in the page's address chooses among them. */
async function register(editor: Editor): Promise<string[]> {
  if (!isSecureContext) throw new Error("WebMCP needs https, or localhost.");
  await editor.until(({ loaded, status }) => loaded && (status === "saved" || status === "saving"));
  const query = {
    canvas: editor.canvasId,
    toolsets: new URLSearchParams(location.search).get("toolsets") ?? undefined,
  };
  const [{ tools }] = await Promise.all([
    request<{ tools: Registration[] }>("/api/webmcp", { query }),
    modelContext() ?? installPolyfill(),
  ]);
  const caller = new Caller(editor);
  const execute = (tool: Registration) => (input: unknown) =>
    caller.call(tool.name, input, !tool.annotations.readOnlyHint);
  await Promise.all(tools.map((tool) => modelContext()!.registerTool({ ...tool, execute: execute(tool) })));
  return tools.map(({ name }) => name);
}

function start(editor: Editor): void {
  const ready = register(editor);
  ready.catch(() => undefined); // The editor works without it, and whoever awaits it hears why.
  expose("webmcp", { ready });
}

export default { start } satisfies Feature;
