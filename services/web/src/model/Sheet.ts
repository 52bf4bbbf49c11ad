import { ObservableV2 } from "lib0/observable";
import { SpaceIndex } from "./SpaceIndex";
import { type Poses, type Posed, atFullSize } from "./animation/posing";
import { type Box, touches } from "./geometry";
import { reachOf } from "./hits";
import { refitted } from "./lettering";
import { type Arrow, type Element, inOrder } from "./records";
import { rerouted } from "./routing";

interface Events {
  /** Elements look different. Each is given as it was and as it is. */
  changed: (elements: Element[]) => void;
  posed: () => void;
}

/**
 * The visible elements of one page, in three layers: the records; stand-ins for what the server will derive from
 * unsaved edits; and gestures in progress. A gesture's frame costs as much as what it moves, whatever else is there.
 * An animation's poses lie over those for drawing and picking alone, so that no edit starts from one.
 */
export class Sheet extends ObservableV2<Events> {
  /** From back to front, without gestures. */
  ordered: Element[] = [];
  /** What gestures have changed, with the arrows that follow. */
  live = new Map<string, Element>();
  poses: Poses = new Map();
  /** Those that a player draws by itself. Their poses are null. */
  private stamped: Posed[] = [];
  private readonly records = new Map<string, Element>();
  private readonly resting = new Map<string, Element>();
  private readonly followers = new Map<string, Set<string>>();
  private readonly space = new SpaceIndex();
  private unsaved = new Set<string>();

  get(id: string): Element | undefined {
    return this.live.get(id) ?? this.resting.get(id);
  }

  /** As it is without gestures. */
  atRest(id: string): Element | undefined {
    return this.resting.get(id);
  }

  /** The elements that may paint in a region, from back to front. */
  within(region: Box): Element[] {
    const still = this.space.touching(region).filter((id) => !this.live.has(id));
    const moving = [...this.live.values()].filter((element) => touches(region, reachOf(element)));
    return inOrder([...still.map((id) => this.resting.get(id)!), ...moving]);
  }

  /** Those that show in a region, as they show. */
  shown(region: Box): Posed[] {
    const stamped = this.stamped.filter((pose) => touches(region, reachOf(atFullSize(pose))));
    return inOrder([...this.drawn(region), ...stamped]);
  }

  /** Those of them that are the stage's to draw. */
  drawn(region: Box): Posed[] {
    if (!this.poses.size) return this.within(region);
    const shown: Posed[] = this.within(region).filter(({ id }) => !this.poses.has(id));
    for (const pose of this.poses.values()) if (pose && touches(region, reachOf(atFullSize(pose)))) shown.push(pose);
    return inOrder(shown);
  }

  /** Nothing for one that an animation has taken off the page. */
  private asShown(id: string): Posed | undefined {
    return this.poses.has(id) ? (this.poses.get(id) ?? undefined) : this.get(id);
  }

  pose(poses: Poses, stamped: Posed[] = []): void {
    this.stamped = stamped;
    const before = this.poses;
    const changed = [...poses.keys()].filter((id) => poses.get(id) !== before.get(id));
    for (const id of before.keys()) if (!poses.has(id)) changed.push(id);
    if (!changed.length) return;
    const looks = () => changed.flatMap((id) => this.asShown(id) ?? before.get(id) ?? []).map(atFullSize);
    const old = looks();
    this.poses = poses;
    this.announce([...old, ...looks()]);
    this.emit("posed", []);
  }

  countWithin(region: Box): number {
    return this.space.touching(region).length;
  }

  /** `unsaved` holds the ids whose derived fields may be out of date. */
  read(all: Map<string, Element>, isShown: (element: Element) => boolean, unsaved: Set<string>): void {
    const changed = new Set<string>();
    let shown = 0;
    for (const element of all.values()) {
      if (!isShown(element)) continue;
      shown++;
      if (this.records.get(element.id) !== element) changed.add(this.keep(element.id, element));
    }
    for (const id of shown === this.records.size ? [] : this.records.keys())
      if (!all.has(id) || !isShown(all.get(id)!)) changed.add(this.keep(id, undefined));
    for (const id of [...unsaved, ...this.unsaved]) if (unsaved.has(id) !== this.unsaved.has(id)) changed.add(id);
    this.unsaved = unsaved;
    if (changed.size) this.settle(changed);
  }

  /** Lay gestures over the page. */
  overlay(gestures: Map<string, Element>): void {
    const before = this.live;
    if (!before.size && !gestures.size) return;
    const live = (this.live = new Map<string, Element>());
    for (const [id, element] of gestures) {
      const resting = this.resting.get(id);
      const onlyMoves = resting && LETTERING.every((name) => element[name] === resting[name]);
      live.set(id, onlyMoves ? element : refitted(element));
    }
    for (const id of this.withFollowers(gestures.keys())) {
      const arrow = this.get(id);
      if (arrow?.kind === "arrow") live.set(id, this.carried(arrow) ?? rerouted(arrow, (end) => this.get(end)));
    }
    const ids = new Set([...before.keys(), ...live.keys()]);
    this.announce([...ids].flatMap((id) => [before.get(id) ?? this.resting.get(id), this.get(id)]));
  }

  /** An arrow whose ends move together keeps the route that the server found. */
  private carried(arrow: Arrow): Arrow | undefined {
    const [one, other] = [arrow.from, arrow.to].map((id) => {
      const [now, was] = [this.live.get(id ?? ""), this.resting.get(id ?? "")];
      const keepsShape =
        now && was && now.width === was.width && now.height === was.height && now.rotation === was.rotation;
      return keepsShape ? ([now.x - was.x, now.y - was.y] as const) : undefined;
    });
    if (!one || !other || arrow.waypoints.length || Math.hypot(one[0] - other[0], one[1] - other[1]) > 0.1)
      return undefined;
    const { x, y } = this.resting.get(arrow.id) ?? arrow;
    return { ...arrow, x: x + one[0], y: y + one[1] };
  }

  private keep(id: string, element: Element | undefined): string {
    for (const end of endsOf(this.records.get(id))) this.followers.get(end)?.delete(id);
    for (const end of endsOf(element)) this.followers.set(end, (this.followers.get(end) ?? new Set<string>()).add(id));
    if (element) this.records.set(id, element);
    else this.records.delete(id);
    return id;
  }

  private settle(changed: Set<string>): void {
    const looks: (Element | undefined)[] = [];
    const added: Element[] = [];
    const put = (id: string, element: Element | undefined) => {
      const before = this.resting.get(id);
      if (before === element) return;
      looks.push(before, element);
      if (element && !before) added.push(element);
      if (element) this.resting.set(id, element);
      else this.resting.delete(id);
      this.space.set(id, element && reachOf(element));
    };
    const arrows: Arrow[] = [];
    for (const id of this.withFollowers(changed)) {
      const record = this.records.get(id);
      if (record?.kind === "arrow") arrows.push(record);
      else put(id, record && this.unsaved.has(id) ? refitted(record) : record);
    }
    for (const arrow of arrows) {
      const isOutdated = [arrow.id, ...endsOf(arrow)].some((id) => this.unsaved.has(id));
      put(arrow.id, isOutdated ? rerouted(arrow, (id) => this.resting.get(id)) : arrow);
    }
    if (!looks.length) return;
    // Nearly in order already, which the sort finds out in one pass.
    this.ordered = inOrder([...this.ordered.flatMap(({ id }) => this.resting.get(id) ?? []), ...added]);
    this.announce(looks);
  }

  private withFollowers(ids: Iterable<string>): Set<string> {
    return new Set([...ids].flatMap((id) => [id, ...(this.followers.get(id) ?? [])]));
  }

  private announce(looks: (Element | undefined)[]): void {
    this.emit("changed", [looks.filter((look) => look !== undefined)]);
  }
}

const LETTERING = ["text", "width", "height"] as const;

const endsOf = (element: Element | undefined) =>
  element?.kind === "arrow" ? [element.from, element.to].filter((id) => id !== null) : [];
