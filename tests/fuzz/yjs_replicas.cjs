// Real Yjs documents with no server, driven by JSON lines. Updates travel as base64.
const Y = require("node:module").createRequire(`${__dirname}/../../services/web/`)("yjs");

const replicas = new Map();
const packed = (bytes) => Buffer.from(bytes).toString("base64");
const textOf = ({ doc }) => doc.getMap("elements").get("a").get("text");
const units = (replica, count) => [...textOf(replica).toString()].slice(0, count).join("").length;

function made({ doc }, edit) {
  const updates = [];
  const keep = (update) => updates.push(update);
  doc.on("update", keep);
  edit();
  doc.off("update", keep);
  return packed(Y.mergeUpdates(updates));
}

const commands = {
  apply: ({ doc }, update) => Y.applyUpdate(doc, Buffer.from(update, "base64"), "remote"),
  diff: ({ doc }, state) => packed(Y.encodeStateAsUpdate(doc, Buffer.from(state, "base64"))),
  records: ({ doc }, roots) => Object.fromEntries(roots.map((root) => [root, doc.getMap(root).toJSON()])),
  splice(replica, at, length, text) {
    replica.undoer ??= new Y.UndoManager(textOf(replica), { captureTimeout: 0 });
    const [start, end] = [units(replica, at), units(replica, at + length)];
    const edit = () => (textOf(replica).delete(start, end - start), textOf(replica).insert(start, text));
    return made(replica, () => replica.doc.transact(edit));
  },
  set: (replica, name, value) => made(replica, () => replica.doc.getMap("elements").get("a").set(name, value)),
  undo: (replica) => made(replica, () => replica.undoer?.undo()),
};

(async () => {
  for await (const line of require("node:readline").createInterface(process.stdin)) {
    const [name, client, ...rest] = JSON.parse(line);
    try {
      if (name === "open") replicas.set(client, { doc: Object.assign(new Y.Doc(), { clientID: client }) });
      console.log(JSON.stringify({ result: commands[name]?.(replicas.get(client), ...rest) ?? null }));
    } catch (error) {
      console.log(JSON.stringify({ error: error.stack }));
    }
  }
})();
