import { customAlphabet } from "nanoid";
import { DEFAULTS, type FieldsOf, type KindName } from "../generated/model";

export type Point = [number, number];
/** The server declares the roots. Only it writes comments, so they are kept apart. */
export type Root = "elements" | Exclude<keyof FieldsOf, KindName | "comments">;
export type Fields = Record<string, unknown>;

/** A record with its id and every default filled in. It is replaced when it changes, never mutated. */
export type Filled<Name extends keyof FieldsOf> = FieldsOf[Name] & { id: string };
export type Element = { [Name in KindName]: Filled<Name> }[KindName];
export type Arrow = Filled<"arrow">;

export type Records = { [Name in Root]: Map<string, Name extends keyof FieldsOf ? Filled<Name> : Element> };

export const ROOTS = [
  ...Object.entries(DEFAULTS).flatMap(([name, fields]) => (fields.kind === name || name === "comments" ? [] : name)),
  "elements",
] as Root[];

/** To be filled with a record's stored fields. */
export const defaultsOf = (root: Root, kind: unknown): Fields => ({
  ...DEFAULTS[root === "elements" ? (kind as KindName) : root],
});

type Stacked = { id: string; z: string };

export const isBehind = (a: Stacked, b: Stacked) => (a.z === b.z ? a.id < b.id : a.z < b.z);

export const inOrder = <Item extends Stacked>(items: Item[]) => items.sort((a, b) => (isBehind(a, b) ? -1 : 1));

export const titleOf = (element: Element) =>
  element.text.split("\n")[0]?.slice(0, 40) ||
  element.name ||
  (element.kind === "shape" ? element.shape : element.kind);

/** Long enough that two people who are offline never choose the same. */
export const newId = customAlphabet("abcdefghijklmnopqrstuvwxyz0123456789", 9);
