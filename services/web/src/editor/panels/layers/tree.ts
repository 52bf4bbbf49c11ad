import { generateNKeysBetween } from "fractional-indexing";
import type { Element } from "../../../model/records";
import type { Edit } from "../../../sync/edits";
import { set } from "../../actions";

/** A row of the list: an element, or a group with the layers in it. */
export interface Layer {
  key: string;
  /** The element itself, or all that is in the group, from front to back. */
  elements: Element[];
  /** Only a group has these. */
  children?: Layer[];
  /** The groups that it is in, innermost first. */
  within: string[];
  siblings: Layer[];
  index: number;
}

export const groupKey = (groups: string[]) => JSON.stringify(groups);

/** A group takes the place of its frontmost element. */
export function layersOf(frontToBack: Element[]): Layer[] {
  const [top, groups] = [[] as Layer[], new Map<string, Layer>()];
  const add = (siblings: Layer[], key: string, elements: Element[], within: string[], children?: Layer[]) =>
    siblings[siblings.push({ key, elements, children, within, siblings, index: siblings.length }) - 1]!;
  for (const element of frontToBack) {
    let siblings = top;
    for (let depth = element.groups.length - 1; depth >= 0; depth--) {
      const [key, within] = [groupKey(element.groups.slice(depth)), element.groups.slice(depth + 1)];
      const group = groups.get(key) ?? add(siblings, key, [], within, []);
      groups.set(key, group);
      group.elements.push(element);
      siblings = group.children!;
    }
    add(siblings, `:${element.id}`, [element], element.groups);
  }
  return top;
}

export function rowsOf(layers: Layer[], open: ReadonlySet<string>, rows: Layer[] = []): Layer[] {
  for (const layer of layers) {
    rows.push(layer);
    if (layer.children && open.has(layer.key)) rowsOf(layer.children, open, rows);
  }
  return rows;
}

/** Put elements just in front of a layer or just behind it, and in its group. Groups that move whole stay groups. */
export function placing(frontToBack: Element[], ids: Set<string>, target: Layer, side: "front" | "back"): Edit[] {
  const anchors = target.elements.filter(({ id }) => !ids.has(id));
  const anchor = side === "front" ? anchors[0] : anchors.at(-1);
  if (!anchor) return [];
  const [moving, staying] = [true, false].map((is) => frontToBack.filter(({ id }) => ids.has(id) === is));
  const [low, high] =
    side === "front"
      ? [anchor.z, staying!.findLast(({ z }) => z > anchor.z)?.z]
      : [staying!.find(({ z }) => z < anchor.z)?.z, anchor.z];
  const keys = generateNKeysBetween(low, high, moving!.length).reverse();
  const broken = new Set(staying!.flatMap(({ groups }) => groups));
  return moving!.map(({ id, groups }, index) => {
    const next = [...groups.filter((group) => !broken.has(group)), ...target.within];
    return set(id, { z: keys[index], ...(groupKey(next) !== groupKey(groups) && { groups: next }) });
  });
}
