// Editors that each move a box of their own at a fixed rate, and two watchers that time each move's arrival.
// A delay counts from when the move was due, so a server that pushes back gains nothing by it.
// Only the watchers apply what they receive: 200 full Yjs clients would need more than this machine.
import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import WebSocket from "ws";
import * as Y from "yjs";

const { url, hocuspocus, editors, rate, seconds, warmUp } = JSON.parse(process.argv[2]);
const [SYNC, AUTH] = [0, 2];

function frame(type, subtype, write) {
  return encoding.encode((encoder) => {
    if (hocuspocus) encoding.writeVarString(encoder, "room");
    encoding.writeVarUint(encoder, type);
    encoding.writeVarUint(encoder, subtype);
    write(encoder);
  });
}
const sync = (subtype, payload) => frame(SYNC, subtype, (encoder) => encoding.writeVarUint8Array(encoder, payload));

function join(watches) {
  const [doc, socket] = [new Y.Doc(), new WebSocket(url, { perMessageDeflate: false })];
  let synced = false;
  doc.on("update", (update, origin) => origin !== socket && socket.send(sync(2, update)));
  socket.on("open", () => {
    if (hocuspocus) socket.send(frame(AUTH, 0, (encoder) => encoding.writeVarString(encoder, "")));
    socket.send(sync(0, Y.encodeStateVector(doc)));
  });
  socket.on("close", (code) => {
    throw new Error(`The server hung up with ${code}.`);
  });
  return new Promise((resolve) =>
    socket.on("message", (data) => {
      if (synced && !watches) return;
      const decoder = decoding.createDecoder(data);
      if (hocuspocus) decoding.readVarString(decoder);
      const subtype = decoding.readVarUint(decoder) === SYNC ? decoding.readVarUint(decoder) : 0;
      if (subtype) Y.applyUpdate(doc, decoding.readVarUint8Array(decoder), socket);
      if (subtype === 1) (synced = true), resolve(doc.getMap("elements"));
    }),
  );
}

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const watchers = [await join(true), await join(true)];
watchers[0].doc.transact(() => {
  for (let i = 0; i < editors; i++) {
    const fields = { kind: "shape", pos: [0, i * 80], width: 120, height: 60, text: new Y.Text(`Box ${i}`) };
    watchers[0].set(`${i}`, new Y.Map(Object.entries(fields)));
  }
});
while (watchers[1].size < editors) await sleep(10);
const boxes = [];
for (let i = 0; i < editors; i++) boxes.push((await join(false)).get(`${i}`));

const moves = (warmUp + seconds) * rate;
const sentAt = boxes.map(() => new Float64Array(moves + 1));
const delays = [];
for (const elements of watchers) {
  boxes.forEach((_, i) => {
    let seen = 0;
    elements.get(`${i}`).observe(({ target }) => {
      // A move that a later one overtook counts as arriving with that one.
      const [now, latest] = [performance.now(), target.get("pos")[0]];
      while (seen < latest) if (++seen > warmUp * rate) delays.push(now - sentAt[i][seen]);
    });
  });
}

const [start, gap] = [performance.now(), 1000 / rate / editors];
for (let next = 0; next < moves * editors; await sleep(1)) {
  for (; next < moves * editors && start + next * gap <= performance.now(); next++) {
    const [i, move] = [next % editors, Math.floor(next / editors) + 1];
    // Up to one timer tick of lateness is this generator's own.
    sentAt[i][move] = Math.min(performance.now(), start + next * gap + 1.5);
    boxes[i].set("pos", [move, i * 80]);
  }
}
const expected = watchers.length * editors * seconds * rate;
for (const deadline = performance.now() + 120_000; delays.length < expected; await sleep(20)) {
  if (performance.now() > deadline) throw new Error(`Only ${delays.length} of ${expected} moves arrived.`);
}
const sorted = Float64Array.from(delays).sort();
console.log(JSON.stringify({ p50: sorted[expected >> 1], p99: sorted[Math.floor(expected * 0.99)], edits: moves * editors }));
process.exit();
