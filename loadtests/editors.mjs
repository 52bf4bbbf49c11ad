// Editors that each move a box of their own. Every message is made before the clock starts.
// With `rate`, they keep to it, and two watchers time each move's arrival. A delay counts from when the move was due,
// so a server that pushes back gains nothing by it. With `window`, each keeps that many moves unacknowledged.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket, { Sender } from "ws";
import { dialects } from "./dialects.mjs";

const { url, server, editors, cursors, rate, window, seconds, warmUp, patience, mostMoves } = JSON.parse(process.argv[2]);
const dialect = dialects[server]();
let result;

async function join(on = {}) {
  const socket = new WebSocket(url, { perMessageDeflate: false });
  socket.on("close", (code) => {
    if (!result) throw new Error(`The server hung up with ${code}.`);
  });
  await once(socket, "open");
  await new Promise((joined) => {
    socket.on("message", (data) => dialect.read(data, Object.assign(on, { joined })));
    for (const message of dialect.greeting()) socket.send(message);
  });
  return socket;
}

const framed = (message) =>
  Buffer.concat(Sender.frame(Buffer.from(message), { fin: true, mask: true, opcode: typeof message === "string" ? 1 : 2 }));

/** For each editor and move, from 1, the frames that carry it. */
const script = (moves) =>
  Array.from({ length: editors }, (_, editor) =>
    Array.from({ length: moves + 1 }, (_, move) => (move ? dialect.move(editor, move, cursors).map(framed) : [])),
  );

async function seat(listeners = () => ({})) {
  const made = new Set();
  const host = await join({ moved: (editor) => made.add(editor) });
  const sockets = [];
  for (let editor = 0; editor < editors; editor++) sockets.push(await join(listeners(editor)));
  boxes.forEach((message, editor) => sockets[editor].send(message));
  while (made.size < editors) await sleep(10);
  host.removeAllListeners("close").terminate();
  return sockets.map((socket) => socket._socket);
}

async function paced() {
  const moves = (warmUp + seconds) * rate;
  const frames = script(moves);
  const sentAt = frames.map(() => new Float64Array(moves + 1));
  const delays = { moved: [], cursor: [] };
  const timing = (found) => {
    const seen = new Uint32Array(editors);
    // One that a later one overtook counts as arriving with that one.
    return (editor, latest) => {
      const now = performance.now();
      while (seen[editor] < latest) if (++seen[editor] > warmUp * rate) found.push(now - sentAt[editor][seen[editor]]);
    };
  };
  const sockets = await seat();
  for (const socket of sockets) socket.removeAllListeners("data").resume();
  for (let i = 0; i < 2; i++) await join({ moved: timing(delays.moved), cursor: timing(delays.cursor) });
  await ready();

  const [start, gap] = [performance.now(), 1000 / rate / editors];
  for (let next = 0; next < moves * editors; await sleep(1)) {
    for (; next < moves * editors && start + next * gap <= performance.now(); next++) {
      const [editor, move] = [next % editors, Math.floor(next / editors) + 1];
      // Up to one timer tick of lateness is this generator's own.
      sentAt[editor][move] = Math.min(performance.now(), start + next * gap + 1.5);
      for (const frame of frames[editor][move]) sockets[editor].write(frame);
    }
  }
  const expected = 2 * editors * seconds * rate;
  const isWhole = () => delays.moved.length === expected && (!cursors || delays.cursor.length === expected);
  for (const deadline = performance.now() + patience * 1000; !isWhole() && performance.now() < deadline; ) await sleep(10);
  // What has not arrived by then is later than all that has.
  const at = (found, share) => Float64Array.from(found).sort()[Math.floor(expected * share)] ?? null;
  const [p50, p99, cursorP99] = [at(delays.moved, 0.5), at(delays.moved, 0.99), at(delays.cursor, 0.99)];
  return { p50, p99, cursorP99, edits: moves * editors, isWhole: isWhole() };
}

async function flatOut() {
  const frames = script(mostMoves);
  const [sent, stored] = [new Uint32Array(editors), new Uint32Array(editors)];
  let sockets;
  const fill = (editor) => {
    while (sent[editor] < Math.min(mostMoves, stored[editor] + window)) sockets[editor].write(frames[editor][++sent[editor]][0]);
  };
  const acknowledged = (editor) => ({ stored: (move) => move && ((stored[editor] = move), fill(editor)) });
  sockets = await seat(acknowledged);
  await ready();
  sockets.forEach((_, editor) => fill(editor));
  const progress = () => [performance.now(), stored.reduce((sum, count) => sum + count)];
  await sleep(warmUp * 1000);
  const [start, before] = progress();
  await sleep(seconds * 1000);
  const [end, after] = progress();
  if (sent.includes(mostMoves)) throw new Error("An editor ran out of moves.");
  return { rate: ((after - before) / (end - start)) * 1000, edits: after };
}

/** The caller starts its own clocks and other load, and then says go. */
async function ready() {
  console.log("ready");
  await once(process.stdin, "data");
}

const boxes = dialect.boxes(editors);
result = await (rate ? paced() : flatOut());
console.log(JSON.stringify(result));
await once(process.stdin, "end"); // Leaving is work for the server, which must not count.
process.exit();
