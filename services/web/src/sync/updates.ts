import { peekUint8, readVarString, readVarUint } from "lib0/decoding";
import * as Y from "yjs";

const LONGEST_WORD = 24;
const STRING_TAG = 119;
const ASCII = 128;

/** The words last read, by a hash of their bytes. */
const words = Array.from({ length: 4096 }, () => "");

/**
 * Most of an update is the same few field names and values. Yjs would have a TextDecoder make each of them again, which
 * takes a third of the time that a large canvas needs to load, and would keep every copy.
 */
class WordDecoder extends Y.UpdateDecoderV1 {
  override readString(): string {
    const decoder = this.restDecoder;
    if (peekUint8(decoder) > LONGEST_WORD) return readVarString(decoder);
    const bytes = decoder.arr;
    const start = decoder.pos + 1;
    const length = bytes[decoder.pos]!;
    let hash = 0;
    for (let at = 0; at < length; at++) {
      if (!(bytes[start + at]! < ASCII)) return readVarString(decoder);
      hash = (hash * 31 + bytes[start + at]!) % words.length;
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
    if (peekUint8(this.restDecoder) !== STRING_TAG) return super.readAny();
    readVarUint(this.restDecoder);
    return this.readString();
  }
}

/** Despite its name, Yjs's function takes the format from the decoder. */
export const applyUpdate = (doc: Y.Doc, update: Uint8Array) => Y.applyUpdateV2(doc, update, undefined, WordDecoder);

/** In one transaction, so that observers hear of them once. */
export const applyUpdates = (doc: Y.Doc, updates: Uint8Array[]) =>
  doc.transact(() => updates.forEach((update) => applyUpdate(doc, update)));
