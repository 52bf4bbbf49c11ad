import { peekUint8, readUint8, readVarString, readVarUint } from "lib0/decoding";
import * as Y from "yjs";

const LONGEST_WORD = 24;
/** Tags of lib0's encoding of any value. */
const [ARRAY, STRING, FLOAT64, FLOAT32] = [117, 119, 123, 124];
const ASCII = 128;
const HASH_MASK = 0xfff;

/** The words last read, by a hash of their bytes. */
const words = Array.from({ length: HASH_MASK + 1 }, () => "");

/**
 * Most of an update is the same few field names and values. Yjs would have a TextDecoder make each of them again, which
 * takes a third of the time that a large canvas needs to load, and would keep every copy. It would also make a DataView
 * for each number.
 */
class WordDecoder extends Y.UpdateDecoderV1 {
  private readonly numbers = new DataView(
    this.restDecoder.arr.buffer,
    this.restDecoder.arr.byteOffset,
    this.restDecoder.arr.length,
  );

  private lastId: Y.ID | undefined;

  /** The fields of a record all name it as their parent. */
  override readLeftID(): Y.ID {
    const client = readVarUint(this.restDecoder);
    const clock = readVarUint(this.restDecoder);
    if (this.lastId?.client !== client || this.lastId.clock !== clock) this.lastId = Y.createID(client, clock);
    return this.lastId;
  }

  override readString(): string {
    const decoder = this.restDecoder;
    if (peekUint8(decoder) > LONGEST_WORD) return readVarString(decoder);
    const bytes = decoder.arr;
    const start = decoder.pos + 1;
    const length = bytes[decoder.pos]!;
    let hash = 0;
    for (let at = 0; at < length; at++) {
      if (!(bytes[start + at]! < ASCII)) return readVarString(decoder);
      hash = (hash * 31 + bytes[start + at]!) & HASH_MASK;
    }
    let isKnown = words[hash]!.length === length;
    for (let at = 0; isKnown && at < length; at++) isKnown = words[hash]!.charCodeAt(at) === bytes[start + at];
    if (!isKnown) {
      words[hash] = "";
      for (let at = 0; at < length; at++) words[hash] += String.fromCharCode(bytes[start + at]!);
    }
    decoder.pos = start + length;
    return words[hash]!;
  }

  override readAny(): unknown {
    const decoder = this.restDecoder;
    switch (readUint8(decoder)) {
      case STRING:
        return this.readString();
      case FLOAT32:
        return this.numbers.getFloat32((decoder.pos += 4) - 4);
      case FLOAT64:
        return this.numbers.getFloat64((decoder.pos += 8) - 8);
      case ARRAY: {
        // oxlint-disable-next-line no-new-array -- one that grows keeps room for 17 items, and most are pairs
        const items = new Array(readVarUint(decoder));
        for (let at = 0; at < items.length; at++) items[at] = this.readAny();
        return items;
      }
      default:
        decoder.pos--;
        return super.readAny();
    }
  }
}

/** Despite its name, Yjs's function takes the format from the decoder. */
export const applyUpdate = (doc: Y.Doc, update: Uint8Array) => Y.applyUpdateV2(doc, update, undefined, WordDecoder);

/** In one transaction, so that observers hear of them once. */
export const applyUpdates = (doc: Y.Doc, updates: Uint8Array[]) =>
  doc.transact(() => updates.forEach((update) => applyUpdate(doc, update)));
