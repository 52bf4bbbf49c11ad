import { ObservableV2 } from "lib0/observable";
import { SpaceIndex } from "./SpaceIndex";
import { type Change, Stack } from "./Stack";
import { type Poses, type Posed, atFullSize } from "./animation/posing";
import { type Box, touches } from "./geometry";
import { reachOf } from "./hits";
import { refitted } from "./lettering";
import { type Lifted, sourceOf, transformed } from "./lifting";
import { type Arrow, type Element, inOrder } from "./records";
import { rerouted } from "./routing";

/** What the server may yet derive from an element's unsaved edits: the routes of its arrows, or its own size too. */
export type Awaited = "routes" | "size";

type Test = (element: Element) => unknown;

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
  /** What gestures have changed, with the arrows that follow. */
  live = new Map<string, Element>();
  lifted: Lifted | null = null;
  poses: Poses = new Map();
  /** Those that a player draws by itself. Their poses are null. */
  private stamped: Posed[] = [];
  private readonly records = new Map<string, Element>();
  private readonly resting = new SpaceIndex<Element>();
  private readonly followers = new Map<string, Set<string>>();
  private readonly stacks = new Map<Test, Stack>();
  private moving: { element: Element; reach: Box }[] | undefined;
  private unsaved = new Map<string, Awaited>();

  constructor() {
    super();
    this.stacks.set(isAny, new Stack([], isAny));
  }

  /** From back to front, without gestures. */
  get ordered(): Element[] {
    return this.those(isAny);
  }

  /** Those of them that pass a test. The list is kept up from then on, so pass the same function each time. */
  those(test: Test): Element[] {
    if (!this.stacks.has(test)) this.stacks.set(test, new Stack(this.ordered, test));
    return this.stacks.get(test)!.elements;
  }

  get(id: string): Element | undefined {
    const element = this.live.get(id) ?? this.resting.get(id);
    return element && this.isLifted(element) ? transformed(element, this.lifted!.matrix) : element;
  }

  /** As it is without gestures. */
  atRest(id: string): Element | undefined {
    return this.resting.get(id);
  }

  /** The elements that may paint in a region, from back to front. */
  within(region: Box): Element[] {
    if (!this.lifted) return this.grounded(region);
    const { matrix } = this.lifted;
    const lifted = this.liftedFrom(sourceOf(region, this.lifted)).map((element) => transformed(element, matrix));
    return inOrder(this.grounded(region).concat(lifted));
  }

  /** Those of them that are not lifted. */
  grounded(region: Box): Element[] {
    const found = this.resting.touching(region);
    if (!this.live.size && !this.lifted) return inOrder(found);
    const still = found.filter((element) => !this.live.has(element.id) && !this.isLifted(element));
    this.moving ??= Array.from(this.live.values(), (element) => ({ element, reach: reachOf(element) }));
    for (const { element, reach } of this.moving) if (touches(region, reach)) still.push(element);
    return inOrder(still);
  }

  /** The lifted elements that rest in a region, as they rest. */
  liftedFrom(region: Box): Element[] {
    return inOrder(this.resting.touching(region).filter((element) => this.isLifted(element)));
  }

  private isLifted({ id }: Element): boolean {
    return !!this.lifted?.ids.has(id) && !this.live.has(id);
  }

  /** The arrows that are bound to any of these. */
  arrowsAt(ids: Iterable<string>): Arrow[] {
    const found = new Set<string>();
    for (const id of ids) this.followers.get(id)?.forEach((arrow) => found.add(arrow));
    return [...found].flatMap((id) => (this.resting.get(id) as Arrow | undefined) ?? []);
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

  hasMoreThan(count: number, region: Box): boolean {
    return this.resting.touching(region, count + 1).length > count;
  }

  /** Without `touched`, any record may have changed. */
  read(all: Map<string, Element>, isShown: Test, unsaved: Map<string, Awaited>, touched?: Iterable<string>): void {
    const changed = new Set<string>();
    for (const id of touched ?? [...this.records.keys(), ...all.keys()]) {
      const record = all.get(id);
      const shown = record && isShown(record) ? record : undefined;
      if (this.records.get(id) !== shown) changed.add(this.keep(id, shown));
    }
    if (unsaved !== this.unsaved) {
      for (const [id, awaited] of unsaved) if (this.unsaved.get(id) !== awaited) changed.add(id);
      for (const id of this.unsaved.keys()) if (!unsaved.has(id)) changed.add(id);
      this.unsaved = unsaved;
    }
    if (changed.size) this.settle(changed);
  }

  /** Lay gestures over the page. Whoever draws what is lifted must watch that: it is not announced. */
  overlay(gestures: Map<string, Element>, lifted: Lifted | null): void {
    const before = this.live;
    if (!before.size && !gestures.size && lifted === this.lifted) return;
    this.lifted = lifted;
    const live = (this.live = new Map<string, Element>());
    this.moving = undefined;
    for (const [id, element] of gestures) {
      const resting = this.resting.get(id);
      const onlyMoves = resting && LETTERING.every((name) => element[name] === resting[name]);
      live.set(id, onlyMoves ? element : refitted(element));
    }
    for (const id of this.withFollowers(gestures.keys())) {
      const arrow = this.live.get(id) ?? this.resting.get(id);
      if (arrow?.kind === "arrow") live.set(id, this.carried(arrow) ?? rerouted(arrow, (end) => this.get(end)));
    }
    const looks: (Element | undefined)[] = [...before.values(), ...live.values()];
    for (const id of before.keys()) if (!live.has(id)) looks.push(this.resting.get(id));
    for (const id of live.keys()) if (!before.has(id)) looks.push(this.resting.get(id));
    this.announce(looks);
  }

  /** An arrow whose ends move together keeps the route that the server found. */
  private carried(arrow: Arrow): Arrow | undefined {
    const [one, other] = [arrow.from, arrow.to].map((id) => {
      const [now, was] = [this.get(id ?? ""), this.resting.get(id ?? "")];
      const keepsShape =
        now &&
        was &&
        now !== was &&
        now.width === was.width &&
        now.height === was.height &&
        now.rotation === was.rotation;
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
    const changes: Change[] = [];
    const put = (id: string, element: Element | undefined) => {
      const before = this.resting.get(id);
      if (before === element) return;
      changes.push([before, element]);
      if (element) this.resting.set(id, element, reachOf(element));
      else this.resting.delete(id);
    };
    const arrows: Arrow[] = [];
    for (const id of this.withFollowers(changed)) {
      const record = this.records.get(id);
      if (record?.kind === "arrow") arrows.push(record);
      else put(id, record && this.unsaved.get(id) === "size" ? refitted(record) : record);
    }
    for (const arrow of arrows) {
      const isOutdated = [arrow.id, ...endsOf(arrow)].some((id) => this.unsaved.has(id));
      put(arrow.id, isOutdated ? rerouted(arrow, (id) => this.resting.get(id)) : arrow);
    }
    if (!changes.length) return;
    for (const stack of this.stacks.values()) stack.apply(changes);
    this.announce(changes.flat());
  }

  private withFollowers(ids: Iterable<string>): Set<string> {
    const all = new Set<string>();
    for (const id of ids) {
      all.add(id);
      this.followers.get(id)?.forEach((arrow) => all.add(arrow));
    }
    return all;
  }

  private announce(looks: (Element | undefined)[]): void {
    this.emit("changed", [looks.filter((look) => look !== undefined)]);
  }
}

const isAny = () => true;

const LETTERING = ["text", "width", "height"] as const;

export const endsOf = (element: Element | undefined) =>
  element?.kind === "arrow" ? [element.from, element.to].filter((id) => id !== null) : [];
