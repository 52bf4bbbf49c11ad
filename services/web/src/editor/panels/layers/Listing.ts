import { type Element, inOrder } from "../../../model/records";
import type { Replica } from "../../../sync/Replica";

const PLACE = ["z", "page", "removed", "groups"] as const;

/**
 * A page's elements from front to back, hidden ones too. The list is made again only once one of them has changed its
 * place in it, so their other fields may be out of date.
 */
export class Listing {
  private made: { from: Map<string, Element>; elements: Element[] } | undefined;

  constructor(
    private readonly replica: Replica,
    private readonly page: string,
  ) {}

  get elements(): Element[] {
    if (this.made) return this.made.elements;
    const from = new Map(this.replica.records.elements);
    const elements = inOrder(
      [...from.values()].filter(({ page, removed }) => page === this.page && !removed),
    ).reverse();
    return (this.made = { from, elements }).elements;
  }

  /** Gives a function that stops it. */
  watch(): () => void {
    const { replica } = this;
    const hasMoved = (id: string) =>
      PLACE.some((name) => `${this.made?.from.get(id)?.[name]}` !== `${replica.records.elements.get(id)?.[name]}`);
    const changed = (touched?: string[]) => void ((touched?.some(hasMoved) ?? true) && (this.made = undefined));
    replica.on("records", changed);
    return () => replica.off("records", changed);
  }
}
