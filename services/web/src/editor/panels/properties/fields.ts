import { SCHEMAS } from "../../../generated/schemas";
import type { Fields, Root } from "../../../model/records";
import type { Edit } from "../../../sync/edits";
import { affectedBy } from "./relevance";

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
      // No handle changes a text's least height, so one that an agent has set must be in reach.
      const isInternal = schema.internal && !(name === "leastHeight" && alike.some(({ record }) => record[name]));
      if (schema.readOnly || isInternal || !TYPES.includes(schema.type ?? "")) continue;
      const affected = affectedBy(name, alike);
      if (!affected.length) continue;
      const known = fields.get(name) ?? { name, schema, value: affected[0]!.record[name], subjects: [] };
      const choices = schema.enum && [...new Set([...(known.schema.enum ?? []), ...schema.enum])];
      fields.set(name, {
        name,
        schema: { ...known.schema, enum: choices },
        value: affected.every(({ record }) => record[name] === known.value) ? known.value : undefined,
        subjects: known.subjects.concat(affected),
      });
    }
  }
  return [...fields.values()];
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
