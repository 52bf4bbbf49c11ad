// Hocuspocus with no storage. FLUSH_DELAY, in milliseconds, replaces its default.
import { Server } from "@hocuspocus/server";

const tuning = process.env.FLUSH_DELAY ? { flushDelay: Number(process.env.FLUSH_DELAY) } : {};
await new Server({ address: process.env.HOST, port: Number(process.env.PORT), quiet: true, ...tuning }).listen();
