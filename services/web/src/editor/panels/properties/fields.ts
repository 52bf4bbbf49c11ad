import type { KindName } from "../../../generated/model";
import { SCHEMAS } from "../../../generated/schemas";
import { hasCorners } from "../../../model/effects";
import type { Fields, Root } from "../../../model/records";
import type { Edit } from "../../../sync/edits";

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
    for (const [name, schema] of Object.entries(schemas)) {
      if (schema.readOnly || schema.internal || !TYPES.includes(schema.type ?? "")) continue;
      if (hasNoEffect(name, alike[0]!)) continue;
      const known = fields.get(name) ?? { name, schema, value: alike[0]!.record[name], subjects: [] };
      const choices = schema.enum && [...new Set([...(known.schema.enum ?? []), ...schema.enum])];
      fields.set(name, {
        name,
        schema: { ...known.schema, enum: choices },
        value: alike.every(({ record }) => record[name] === known.value) ? known.value : undefined,
        subjects: known.subjects.concat(alike),
      });
    }
  }
  return [...fields.values()];
}

function hasNoEffect(name: string, { root, record }: Subject): boolean {
  if (root === "elements") return name === "radius" && !hasCorners(record.kind as KindName);
  // Under a backdrop, the background only holds its average colour.
  const backdrop = record.backdrop as { type?: string } | null | undefined;
  return name === "background" && Boolean(record.width) && (backdrop?.type ?? "color") !== "color";
}

/** Give each subject the value, or the nearest that its own schema allows. A locked element keeps how it looks. */
export function writing({ name, subjects }: Field, wanted: unknown): Edit[] {
  return subjects.flatMap((subject): Edit[] => {
    const { root, record } = subject;
    const value = allowed(schemasOf(subject)[name]!, wanted);
    if (value === undefined || (record.locked && !OPEN_WHILE_LOCKED.includes(name))) return [];
    return [{ type: "set", root, id: record.id, fields: { [name]: value } }];
  });
}

export const OPEN_WHILE_LOCKED = ["name", "locked", "hidden"];

function allowed(schema: FieldSchema, value: unknown): unknown {
  if (schema.enum) return schema.enum.find((choice) => choice === value);
  if (typeof value === "string") return new RegExp(schema.pattern ?? "").test(value) ? value : undefined;
  if (typeof value !== "number") return value;
  const clamped = Math.min(schema.maximum ?? Infinity, Math.max(schema.minimum ?? -Infinity, value));
  return schema.type === "integer" ? Math.round(clamped) : clamped;
}
