import { SCHEMAS } from "../../../generated/schemas";
import { clamp } from "../../../model/geometry";
import type { Fields, Root } from "../../../model/records";
import type { Edit } from "../../../sync/edits";
import { setting } from "../../actions";
import { relevanceOf } from "./relevance";

/** A field's JSON Schema, as far as the panel needs it. */
export interface FieldSchema {
  type?: string;
  format?: string;
  enum?: (string | number)[];
  minimum?: number;
  maximum?: number;
  maxLength?: number;
  pattern?: string;
  description?: string;
  /** The server derives it. */
  readOnly?: boolean;
  internal?: boolean;
}

/** A record that the panel shows. */
export interface Subject {
  root: Root;
  record: Fields & { id: string };
}

/** One field of all the subjects that have it. */
export interface Field {
  name: string;
  schema: FieldSchema;
  /** Undefined where the subjects differ. */
  value: unknown;
  subjects: Subject[];
}

const TYPES = ["string", "number", "integer", "boolean"];

const schemasOf = ({ root, record }: Subject) => SCHEMAS[root === "elements" ? `${record.kind}` : root] ?? {};

export function fieldsOf(subjects: Subject[]): Field[] {
  const fields = new Map<string, Field>();
  for (const [schemas, alike] of Map.groupBy(subjects, schemasOf)) {
    // No handle changes a text's least height, so one that an agent has set must be in reach.
    const isInternal = (name: string) =>
      schemas[name]!.internal && !(name === "leastHeight" && alike.some(({ record }) => record[name]));
    const names = Object.keys(schemas).filter(
      (name) => !schemas[name]!.readOnly && !isInternal(name) && TYPES.includes(schemas[name]!.type ?? ""),
    );
    const surveys = survey(alike, names);
    for (const name of names) {
      const [schema, { affected, value }] = [schemas[name]!, surveys.get(name)!];
      if (!affected.length) continue;
      const known = fields.get(name) ?? { name, schema, value, subjects: [] };
      const choices = schema.enum && [...new Set([...(known.schema.enum ?? []), ...schema.enum])];
      fields.set(name, {
        name,
        schema: { ...known.schema, enum: choices },
        value: value === known.value ? value : undefined,
        subjects: known.subjects.concat(affected),
      });
    }
  }
  return [...fields.values()];
}

/**
 * For each field, the subjects that it affects, and the value that they share. It goes record by record, which in a
 * large selection is several times as quick as field by field.
 */
function survey(alike: Subject[], names: string[]) {
  const found = new Map<string, { affected: Subject[]; value: unknown }>();
  for (const [test, tested] of Map.groupBy(names, (name) => relevanceOf(alike[0]!.root, name))) {
    const affected = test ? alike.filter(({ record }) => test(record)) : alike;
    let shared = tested.map((name) => ({ name, value: affected[0]?.record[name] }));
    for (const { record } of affected) {
      const agrees = ({ name, value }: (typeof shared)[number]) => record[name] === value;
      if (!shared.every(agrees)) shared = shared.filter(agrees);
    }
    for (const name of tested) found.set(name, { affected, value: shared.find((field) => field.name === name)?.value });
  }
  return found;
}

/** Give each subject the value, or the nearest that its own schema allows. A locked element keeps how it looks. */
export function writing({ name, subjects }: Field, wanted: unknown): Edit[] {
  return subjects.flatMap((subject): Edit[] => {
    const { root, record } = subject;
    const value = allowed(schemasOf(subject)[name]!, wanted);
    if (value === undefined || (record.locked && !OPEN_WHILE_LOCKED.includes(name))) return [];
    return [setting(root, record.id, { [name]: value })];
  });
}

export const OPEN_WHILE_LOCKED = ["name", "locked", "hidden"];

function allowed(schema: FieldSchema, value: unknown): unknown {
  if (schema.enum) return schema.enum.find((choice) => choice === value);
  if (typeof value === "string") return new RegExp(schema.pattern ?? "").test(value) ? value : undefined;
  if (typeof value !== "number") return value;
  const clamped = clamp(value, schema.minimum ?? -Infinity, schema.maximum ?? Infinity);
  return schema.type === "integer" ? Math.round(clamped) : clamped;
}
