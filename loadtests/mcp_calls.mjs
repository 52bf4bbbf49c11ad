// One tool call after another from the official TypeScript client. Gives each server's median in milliseconds.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const { servers, mode, calls } = JSON.parse(process.argv[2]);
const TURNS = 10;

async function connect({ url, headers, program, tool }) {
  const client = new Client({ name: "bench", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(
    url
      ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
      : new StdioClientTransport({ ...program, stderr: "ignore" }),
  );
  await client.listTools();
  let made = 0;
  async function timed() {
    const box = { x: (made % 50) * 200, y: Math.floor(made / 50) * 120, width: 120, height: 60, text: `Box ${made++}` };
    const request = { name: tool, arguments: SHAPES[tool](box) };
    const start = performance.now();
    const result = await client.callTool(request);
    return [performance.now() - start, result];
  }
  return { client, timed, times: [] };
}

const SHAPES = {
  edit_canvas: (box) => ({ operations: [{ op: "add", kind: "shape", ...box }] }),
  create_element: (box) => ({ type: "rectangle", ...box }),
};

const connected = await Promise.all(servers.map(connect));
// The servers take turns, so that a busy moment hits them alike. The first turns only warm them up.
for (let turn = -TURNS; turn < TURNS; turn++) {
  for (const { timed, times } of connected) {
    for (let call = 0; call < calls / TURNS; call++) {
      const [time, result] = await timed();
      if (turn < 0) continue;
      if (result.isError) throw new Error(result.content[0].text);
      times.push(time);
    }
  }
}
await Promise.all(connected.map(({ client }) => client.close()));
console.log(JSON.stringify(connected.map(({ times }) => times.sort((a, b) => a - b)[times.length >> 1])));
