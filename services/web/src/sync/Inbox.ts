import type { Replica } from "./Replica";

const LARGE_BYTES = 4000;
/** About twice what it takes to draw the page again. */
const REST_MS_AN_ELEMENT = 0.02;

/**
 * A large call arrives in parts, and each has the whole page drawn again. So that the cost does not grow with the square
 * of the canvas, the parts that come during a rest are taken together at its end. A small update never waits.
 */
export class Inbox {
  private readonly waiting: Uint8Array[] = [];
  private isResting = false;

  constructor(private readonly replica: Replica) {}

  add(update: Uint8Array): void {
    this.waiting.push(update);
    if (update.length < LARGE_BYTES) this.empty();
    else if (!this.isResting) this.rest(0); // For the messages that came with it.
  }

  empty(): void {
    if (this.waiting.length) this.replica.receive(this.waiting.splice(0));
  }

  private rest(milliseconds: number): void {
    this.isResting = true;
    setTimeout(() => {
      this.isResting = false;
      if (!this.waiting.length) return;
      this.empty();
      this.rest(REST_MS_AN_ELEMENT * this.replica.records.elements.size);
    }, milliseconds);
  }
}
