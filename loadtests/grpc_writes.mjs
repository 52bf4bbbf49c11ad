// As http_writes.mjs, over gRPC. The callers share one connection, as those of a gRPC channel do. Like autocannon, it
// writes bytes that are encoded once: node:http2 would take more CPU for a call than a server, whose cores it shares.
import { connect } from "node:net";

const { host, port, path, headers, message, callers, writes } = JSON.parse(process.argv[2]);
const [DATA, HEADERS, RESET, SETTINGS, PING, WINDOW] = [0, 1, 3, 4, 6, 8];
const [END_STREAM, ACK, END_HEADERS] = [1, 1, 4];
const NOTHING = Buffer.alloc(0);

function frame(type, flags, payload) {
  const head = Buffer.from([0, 0, 0, type, flags, 0, 0, 0, 0]);
  head.writeUIntBE(payload.length, 0, 3);
  return Buffer.concat([head, payload]);
}

const payload = Buffer.from(message, "base64");
const body = Buffer.concat([Buffer.alloc(5), payload]);
body.writeUInt32BE(payload.length, 1);
const fields = Object.entries({
  ...{ ":method": "POST", ":scheme": "http", ":path": path, ":authority": `${host}:${port}` },
  ...{ "content-type": "application/grpc", te: "trailers", ...headers },
});
// HPACK: the first call adds each header to the connection's table, and later ones give its number there.
const spelled = fields.flatMap((pair) => [64, ...pair.flatMap((text) => [text.length, ...Buffer.from(text)])]);
const numbered = fields.map((_, index) => 128 + 61 + fields.length - index);
const request = (block) =>
  Buffer.concat([frame(HEADERS, END_HEADERS, Buffer.from(block)), frame(DATA, END_STREAM, body)]);
const [first, later] = [request(spelled), request(numbered)];

const socket = connect({ host, port, noDelay: true });
socket.write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
socket.write(Buffer.concat([frame(SETTINGS, 0, NOTHING), frame(WINDOW, 0, Buffer.from([64, 0, 0, 0]))]));

const [waiting, replied] = [new Map(), new Set()];
let [latest, unread] = [-1, NOTHING];

socket.on("data", (chunk) => {
  unread = unread.length ? Buffer.concat([unread, chunk]) : chunk;
  for (let end; unread.length >= 9 && unread.length >= (end = 9 + unread.readUIntBE(0, 3));) {
    const [type, flags, stream] = [unread[3], unread[4], unread.readUInt32BE(5)];
    if (type === DATA) replied.add(stream);
    if (type === SETTINGS && !(flags & ACK)) socket.write(frame(SETTINGS, ACK, NOTHING));
    if (type === PING && !(flags & ACK)) socket.write(frame(PING, ACK, unread.subarray(9, end)));
    if (waiting.has(stream) && (type === RESET || (type === HEADERS && flags & END_STREAM))) {
      if (!replied.delete(stream)) throw new Error("A write did not succeed."); // A refusal has no message.
      waiting.get(stream)();
      waiting.delete(stream);
    }
    unread = unread.subarray(end);
  }
});

function call() {
  const [bytes, stream] = [Buffer.from(latest < 0 ? first : later), (latest += 2)];
  bytes.writeUInt32BE(stream, 5);
  bytes.writeUInt32BE(stream, bytes.length - body.length - 4);
  socket.cork();
  socket.write(bytes);
  process.nextTick(() => socket.uncork());
  return new Promise((resolve) => waiting.set(stream, resolve));
}

async function run(amount) {
  const start = performance.now();
  let left = amount;
  async function caller() {
    while (left-- > 0) await call();
  }
  await Promise.all(Array.from({ length: callers }, caller));
  return amount / ((performance.now() - start) / 1000);
}

await run(writes / 5);
console.log(await run(writes));
socket.destroy();
