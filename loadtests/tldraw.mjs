// One room of tldraw's sync server: in memory or, with SQLITE, in that file with every commit synced to disk.
import { randomUUID } from "node:crypto";
import { DatabaseSync } from "node:sqlite";
import { InMemorySyncStorage, NodeSqliteWrapper, SQLiteSyncStorage, TLSocketRoom } from "@tldraw/sync-core";
import { WebSocketServer } from "ws";

function onDisk(path) {
  const database = new DatabaseSync(path);
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL"); // The quickest setting that loses no commit.
  return new SQLiteSyncStorage({ sql: new NodeSqliteWrapper(database) });
}

const { HOST, PORT, SQLITE } = process.env;
// The benchmark's clients send no pings.
const room = new TLSocketRoom({ storage: SQLITE ? onDisk(SQLITE) : new InMemorySyncStorage(), clientTimeout: Infinity });
new WebSocketServer({ host: HOST, port: Number(PORT) }).on("connection", (socket) =>
  room.handleSocketConnect({ sessionId: randomUUID(), socket }),
);
