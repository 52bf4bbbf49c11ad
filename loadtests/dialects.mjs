// How an editor talks to each server. Each dialect makes the same edits and cursors, and reads them back.
// Nothing that arrives is applied: hundreds of whole clients would need more than this machine.
import { createTLSchema, InstancePresenceRecordType, toRichText } from "@tldraw/tlschema";
import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import * as Y from "yjs";

const [SYNC, AWARENESS, AUTH, NOTICE] = [0, 1, 2, 100];
const [STATE_VECTOR, DIFF, UPDATE] = [0, 1, 2];
const FIRST_CLIENT = 3_000_000_000;
const place = (editor, move) => ({ x: move, y: editor * 80 });

/** y-websocket's protocol, which Hocuspocus prefixes with a room's name. */
function yjs({ room }) {
  const message = (type, write) =>
    encoding.encode((encoder) => {
      if (room) encoding.writeVarString(encoder, room);
      encoding.writeVarUint(encoder, type);
      write(encoder);
    });
  const sync = (subtype, payload) =>
    message(SYNC, (encoder) => (encoding.writeVarUint(encoder, subtype), encoding.writeVarUint8Array(encoder, payload)));
  const made = (doc, edit) => {
    let update;
    doc.once("update", (bytes) => (update = bytes));
    doc.transact(edit);
    return update;
  };
  const boxes = [];
  return {
    greeting: () => [
      ...(room ? [message(AUTH, (encoder) => (encoding.writeVarUint(encoder, 0), encoding.writeVarString(encoder, "")))] : []),
      sync(STATE_VECTOR, Y.encodeStateVector(new Y.Doc())),
    ],
    boxes(count) {
      for (let editor = 0; editor < count; editor++) {
        const doc = new Y.Doc();
        doc.clientID = FIRST_CLIENT + editor;
        const fields = { kind: "shape", width: 120, height: 60, text: new Y.Text(`Box ${editor}`), pos: [0, editor * 80] };
        const update = made(doc, () => doc.getMap("elements").set(`${editor}`, new Y.Map(Object.entries(fields))));
        boxes.push({ doc, clock: Y.getState(doc.store, doc.clientID), message: sync(UPDATE, update) });
      }
      return boxes.map((box) => box.message);
    },
    move(editor, move, withCursor) {
      const [{ doc }, at] = [boxes[editor], place(editor, move)];
      const edit = sync(UPDATE, made(doc, () => doc.getMap("elements").get(`${editor}`).set("pos", [at.x, at.y])));
      if (!withCursor) return [edit];
      const state = JSON.stringify({ name: `Editor ${editor}`, color: "#e8590c", cursor: at, selection: [`${editor}`] });
      const entry = encoding.encode((encoder) => {
        for (const number of [1, doc.clientID, move]) encoding.writeVarUint(encoder, number);
        encoding.writeVarString(encoder, state);
      });
      return [edit, message(AWARENESS, (encoder) => encoding.writeVarUint8Array(encoder, entry))];
    },
    read(data, on) {
      const decoder = decoding.createDecoder(data);
      if (room) decoding.readVarUint8Array(decoder);
      const type = decoding.readVarUint(decoder);
      if (type === NOTICE) {
        const notice = JSON.parse(decoding.readVarString(decoder));
        if (notice.type === "stored") on.stored?.(notice.count - 1);
      } else if (type === AWARENESS && on.cursor) {
        const entries = decoding.createDecoder(decoding.readVarUint8Array(decoder));
        for (let left = decoding.readVarUint(entries); left; left--) {
          on.cursor(decoding.readVarUint(entries) - FIRST_CLIENT, decoding.readVarUint(entries));
          decoding.readVarUint8Array(entries);
        }
      } else if (type === SYNC) {
        const subtype = decoding.readVarUint(decoder);
        if (subtype === DIFF) on.joined?.();
        if (subtype !== UPDATE || !on.moved) return;
        // Each move is one tick of its editor's clock.
        for (const [client, clock] of Y.parseUpdateMeta(decoding.readVarUint8Array(decoder)).to) {
          if (boxes[client - FIRST_CLIENT]) on.moved(client - FIRST_CLIENT, clock - boxes[client - FIRST_CLIENT].clock);
        }
      }
    },
  };
}

/** As tldraw's own client does, it sends an edit and a cursor in one push. */
function tldraw() {
  const push = (clientClock, parts) => JSON.stringify({ type: "push", clientClock, ...parts });
  const style = { dash: "solid", labelColor: "black", color: "black", fill: "none", size: "m", font: "sans" };
  const box = (editor) => ({
    ...{ id: `shape:${editor}`, typeName: "shape", type: "geo", parentId: "page:page", index: "a1", meta: {} },
    ...{ ...place(editor, 0), rotation: 0, isLocked: false, opacity: 1 },
    props: {
      ...{ geo: "rectangle", w: 120, h: 60, growY: 0, scale: 1, flipX: false, flipY: false, url: "", ...style },
      ...{ align: "middle", verticalAlign: "middle", richText: toRichText(`Box ${editor}`) },
    },
  });
  const schema = createTLSchema().serialize();
  return {
    greeting: () => [JSON.stringify({ type: "connect", connectRequestId: "1", lastServerClock: 0, protocolVersion: 8, schema })],
    boxes: (count) => Array.from({ length: count }, (_, editor) => push(0, { diff: { [`shape:${editor}`]: ["put", box(editor)] } })),
    move(editor, move, withCursor) {
      const diff = { [`shape:${editor}`]: ["patch", { x: ["put", move] }] };
      if (!withCursor) return [push(move, { diff })];
      const cursor = { ...place(editor, move), type: "default", rotation: 0 };
      const who = { userId: `user:${editor}`, userName: `Editor ${editor}`, selectedShapeIds: [`shape:${editor}`] };
      const first = () => InstancePresenceRecordType.create({ ...who, currentPageId: "page:page", cursor });
      return [push(move, { diff, presence: move === 1 ? ["put", first()] : ["patch", { cursor: ["put", cursor] }] })];
    },
    read(data, on) {
      const message = JSON.parse(data);
      for (const part of message.data ?? [message]) {
        if (part.type === "connect") on.joined?.();
        if (part.type === "push_result") on.stored?.(part.clientClock);
        for (const [id, [verb, fields]] of part.type === "patch" ? Object.entries(part.diff) : []) {
          if (id.startsWith("shape:")) on.moved?.(Number(id.slice(6)), verb === "put" ? fields.x : fields.x[1]);
          else if (verb === "patch") on.cursor?.(fields.cursor[1].y / 80, fields.cursor[1].x);
        }
      }
    },
  };
}

export const dialects = { impasto: () => yjs({}), hocuspocus: () => yjs({ room: "room" }), tldraw };
