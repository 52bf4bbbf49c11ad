// Two people on each canvas: one with the editor's own sync code, one with the stock y-websocket provider.
// It prints a JSON line for each edit made and each reported stored. Any line on stdin ends the editing, and is
// answered with every client's document.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const web = new URL("../../services/web/", import.meta.url);
const library = (path) => import(new URL(`node_modules/${path}`, web));
const [Y, prng, { WebsocketProvider }, { WebSocket: Socket }, { runnerImport }] = await Promise.all(
  [
    "yjs/dist/yjs.mjs",
    "lib0/prng.js",
    "y-websocket/src/y-websocket.js",
    "ws/wrapper.mjs",
    "vite/dist/node/index.js",
  ].map(library),
);
const { seed, nodes, token, canvases, roots } = JSON.parse(process.argv[2]);
const random = prng.create(seed);
const say = (line) => console.log(JSON.stringify(line));

// What the editor needs of a browser. Each request and socket goes to any node, as behind a load balancer.
const headers = { authorization: `Bearer ${token}` };
const origin = "http://any-node.invalid";
const onAnyNode = (url) => JSON.parse(readFileSync(prng.oneOf(random, nodes))).url + url.replace(/^\w+:\/\/[^/]*/, "");
const plainFetch = fetch;
Object.assign(globalThis, {
  window: { setTimeout },
  location: { origin },
  localStorage: { getItem: () => null, setItem() {} },
  addEventListener() {},
  fetch: (url) => plainFetch(onAnyNode(url), { headers }),
  WebSocket: class extends Socket {
    constructor(url) {
      super(onAnyNode(url), { headers });
      this.on("error", () => {}); // A close follows.
    }
  },
});
const source = async (name) =>
  (await runnerImport(fileURLToPath(new URL(`src/sync/${name}.ts`, web)), { root: fileURLToPath(web) })).module[name];
const [Connection, Replica] = [await source("Connection"), await source("Replica")];

const somewhere = () => prng.uint32(random, 0, 100_000);

function editor(canvas) {
  const replica = new Replica();
  const connection = new Connection(canvas, replica);
  const stored = replica.stored.bind(replica);
  replica.stored = (done) => {
    for (const { edits } of done) say({ stored: (edits[0].after ?? edits[0].fields.text).split(" ").at(-1) });
    stored(done);
  };
  for (const event of ["refused", "ended"]) connection.on(event, (reason) => say({ problem: `${event}: ${reason}` }));
  connection.start();
  return {
    kind: "editor",
    doc: () => replica.doc,
    isLoaded: () => replica.epoch !== undefined,
    add(id, text) {
      const fields = { kind: "shape", x: somewhere(), y: somewhere(), width: 120, height: 60, text };
      replica.edit([{ type: "create", root: "elements", id, fields }]);
    },
    type(id, text) {
      const before = replica.records.elements.get(id).text;
      replica.edit([{ type: "text", root: "elements", id, before, after: before + text }]);
    },
  };
}

function stock(canvas) {
  const doc = new Y.Doc();
  const elements = doc.getMap("elements");
  const provider = new WebsocketProvider(`${origin}/sync`, canvas, doc, {
    WebSocketPolyfill: WebSocket,
    disableBc: true,
  });
  provider.on("closed", ({ code, reason }) => say({ problem: `closed for good with ${code}: ${reason}` }));
  return {
    kind: "stock",
    doc: () => doc,
    isLoaded: () => true,
    add(id, text) {
      const fields = { kind: "shape", pos: [somewhere(), somewhere()], width: 120, height: 60, text: new Y.Text(text) };
      elements.set(id, new Y.Map(Object.entries(fields)));
    },
    type(id, text) {
      const shared = elements.get(id).get("text");
      shared.insert(shared.length, text);
    },
  };
}

const clients = canvases.flatMap((canvas) => [editor, stock].map((make) => ({ canvas, ...make(canvas) })));
const timers = clients.map((client, index) => {
  let edits = 0;
  return setInterval(
    () => {
      if (!client.isLoaded()) return;
      const [mark, element] = [`~${client.kind}${index}.${edits}~`, `note-${index}-${Math.floor(edits / 8)}`];
      say({ mark, canvas: client.canvas, element });
      if (edits++ % 8) client.type(element, ` ${mark}`);
      else client.add(element, mark);
    },
    prng.uint32(random, 400, 900),
  );
});

for await (const _ of createInterface(process.stdin)) {
  timers.forEach(clearInterval);
  const records = (doc) => Object.fromEntries(roots.map((root) => [root, doc.getMap(root).toJSON()]));
  say({ documents: clients.map(({ kind, canvas, doc }) => ({ kind, canvas, records: records(doc()) })) });
}
process.exit();
