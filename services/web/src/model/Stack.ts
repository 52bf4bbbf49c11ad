import { type Element, inOrder, isBehind } from "./records";

/** An element as it was and as it is. It is missing from one of them if it has come or gone. */
export type Change = [before: Element | undefined, after: Element | undefined];

/** With more changes than this, sorting again is quicker than finding each one's place. */
const FEW = 50;

/** The elements that pass a test, from back to front. */
export class Stack {
  /** It is replaced when it changes, never mutated. */
  elements: Element[];

  constructor(
    ordered: Element[],
    private readonly test: (element: Element) => unknown,
  ) {
    this.elements = ordered.filter(test);
  }

  apply(changes: Change[]): void {
    const gone = changes.map(([before]) => before).filter(this.holds);
    const come = changes.map(([, after]) => after).filter(this.holds);
    if (gone.length + come.length > FEW) {
      const dropped = new Set(gone);
      // Both parts are nearly in order already, which the sort finds out in one pass.
      this.elements = inOrder(this.elements.filter((element) => !dropped.has(element)).concat(come));
    } else if (gone.length + come.length) {
      this.elements = this.elements.slice();
      for (const element of gone) this.elements.splice(this.placeOf(element), 1);
      for (const element of come) this.elements.splice(this.placeOf(element), 0, element);
    }
  }

  private readonly holds = (element: Element | undefined): element is Element => !!element && !!this.test(element);

  private placeOf(element: Element): number {
    let [low, high] = [0, this.elements.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (isBehind(this.elements[middle]!, element)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
