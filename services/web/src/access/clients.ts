export interface Client {
  label: string;
  /** What to do with the text. */
  where: string;
  setup(url: string, token: string, canvas?: string | null): string;
}

const endpoint = (url: string, canvas?: string | null) => `${url}/mcp${canvas ? `?canvas=${canvas}` : ""}`;
const asServers = (impasto: object) => JSON.stringify({ mcpServers: { impasto } }, null, 2);

export const CLIENTS: Client[] = [
  {
    label: "Claude Code",
    where: "Run this in a terminal.",
    setup: (url, token, canvas) =>
      `claude mcp add --transport http impasto "${endpoint(url, canvas)}" --header "Authorization: Bearer ${token}"`,
  },
  {
    label: "Claude Desktop",
    where:
      "Add this to claude_desktop_config.json (Settings, Developer, Edit Config) and restart. It needs Node.js, for the mcp-remote bridge.",
    setup: (url, token, canvas) =>
      asServers({
        command: "npx",
        // That file can only start programs. On Windows a space splits an argument, so the header comes from `env`.
        args: [
          "-y",
          "mcp-remote",
          endpoint(url, canvas),
          ...(url.startsWith("http:") ? ["--allow-http"] : []),
          "--header",
          "Authorization:${IMPASTO_AUTH}",
        ],
        env: { IMPASTO_AUTH: `Bearer ${token}` },
      }),
  },
  {
    label: "Cursor",
    where: "Add this to ~/.cursor/mcp.json.",
    setup: (url, token, canvas) =>
      asServers({ url: endpoint(url, canvas), headers: { Authorization: `Bearer ${token}` } }),
  },
  {
    label: "HTTP",
    where: "Each tool is one POST. /openapi.json describes them all.",
    setup: (url, token) =>
      [
        `curl ${url}/api/tools/list_canvases`,
        `-H "Authorization: Bearer ${token}"`,
        `-H "Content-Type: application/json"`,
        `-d "{}"`,
      ].join(" \\\n  "),
  },
];
