// A stock Yjs client, driven by JSON lines. It can hold back what it sends, and release it in another order.
const load = require("node:module").createRequire(`${__dirname}/../../services/web/`);
const Y = load("yjs");
const { WebsocketProvider } = load("y-websocket");
const WebSocket = load("ws");

const [url, canvas, token, clientId, ...roots] = process.argv.slice(2);
let held = null;

class HoldingSocket extends WebSocket {
  send(data) {
    const isUpdate = data[0] === 0 && data[1] === 2;
    if (held && isUpdate) held.push(data);
    else super.send(data);
  }
}

const doc = new Y.Doc();
doc.clientID = Number(clientId);
const elements = doc.getMap("elements");
const options = { params: { token }, WebSocketPolyfill: HoldingSocket, disableBc: true, connect: false };
const provider = new WebsocketProvider(url, canvas, doc, options);
const closes = [];
provider.on("connection-close", (event) => event && closes.push(event.code));

const textOf = (id) => elements.get(id).get("text");
const units = (id, count) => [...textOf(id).toString()].slice(0, count).join("").length;

const commands = {
  connect: () => provider.synced || new Promise((resolve) => (provider.once("sync", resolve), provider.connect())),
  disconnect: () => ((held = null), provider.disconnect()),
  hold: () => void (held ??= []),
  release({ order = [] }) {
    const messages = (held ?? []).map((data, index) => [order[index] ?? index, data]).sort((a, b) => a[0] - b[0]);
    held = null;
    if (provider.wsconnected) for (const [, data] of messages) provider.ws.send(data);
  },
  set: (id, fields) => doc.transact(() => Object.entries(fields).forEach((pair) => elements.get(id).set(...pair))),
  add(id, { text = "", ...fields }) {
    const whole = { kind: "shape", pos: [0, 0], width: 120, height: 60, text: new Y.Text(text), ...fields };
    elements.set(id, new Y.Map(Object.entries(whole)));
  },
  type: (id, text, { at }) => textOf(id).insert(at === undefined ? textOf(id).length : units(id, at), text),
  erase: (id, { at, length }) => textOf(id).delete(units(id, at), units(id, at + length) - units(id, at)),
  records: () => Object.fromEntries(roots.map((root) => [root, doc.getMap(root).toJSON()])),
  announce: (state) => provider.awareness.setLocalState(state),
  states: () => [...provider.awareness.getStates().values()],
  closes: () => closes,
};

(async () => {
  for await (const line of require("node:readline").createInterface(process.stdin)) {
    const [name, ...rest] = JSON.parse(line);
    console.log(JSON.stringify((await commands[name](...rest)) ?? null));
  }
  process.exit();
})();
