/** What changed from one of a table's schemas to the next, from the rows of $schemas. */
import type { Row } from "../api/gateway";

interface Field {
  id: number;
  name: string;
  type: Type;
  description?: string;
}

type Type = string | { type: string; element?: Type; key?: Type; value?: Type; fields?: Field[] };

interface Schema {
  fields: Field[];
  options: Record<string, string>;
  comment: string | null | undefined;
}

export interface Difference {
  verb: "Created" | "Added" | "Dropped" | "Changed";
  text: string;
}

export const SCHEMA_COLUMNS = "schema_id, update_time, fields, options, `comment`";

function typeName(type: Type): string {
  if (typeof type === "string") return type;
  const parts =
    type.fields?.map(declared) ??
    [type.element, type.key, type.value].flatMap((part) => (part ? typeName(part) : []));
  return type.type.replace(/^\w+/, (kind) => `${kind}<${parts.join(", ")}>`);
}

const declared = (field: Field): string => `${field.name} ${typeName(field.type)}`;

/** Columns keep their ids through a change of name. */
function* differences(old: Schema | undefined, next: Schema): Generator<Difference> {
  if (!old) {
    yield { verb: "Created", text: next.fields.map(declared).join(", ") };
    return;
  }
  const find = ({ fields }: Schema, field: Field) => fields.find(({ id }) => id === field.id);
  for (const field of old.fields) {
    if (!find(next, field)) yield { verb: "Dropped", text: declared(field) };
  }
  for (const field of next.fields) {
    const was = find(old, field);
    if (!was) yield { verb: "Added", text: declared(field) };
    else if (declared(was) !== declared(field))
      yield { verb: "Changed", text: `${declared(was)} → ${declared(field)}` };
    else if (was.description !== field.description)
      yield { verb: "Changed", text: `the comment of ${field.name}` };
  }
  const order = (of: Schema, other: Schema) =>
    of.fields
      .filter((field) => find(other, field))
      .map(({ id }) => id)
      .join();
  if (order(old, next) !== order(next, old))
    yield { verb: "Changed", text: "the order of the columns" };
  for (const key of Object.keys({ ...old.options, ...next.options })) {
    const [was, is] = [old.options[key], next.options[key]];
    if (is === undefined) yield { verb: "Dropped", text: `option ${key}` };
    else if (was === undefined) yield { verb: "Added", text: `option ${key} = ${is}` };
    else if (was !== is) yield { verb: "Changed", text: `option ${key}: ${was} → ${is}` };
  }
  if (old.comment !== next.comment) yield { verb: "Changed", text: "the table's comment" };
}

/** Takes the rows oldest first, and gives the versions newest first. */
export function versionsOf(rows: Row[]) {
  const schemas = rows.map(([id, time, fields, options, comment]) => ({
    id,
    time,
    fields: JSON.parse(fields ?? "[]"),
    options: JSON.parse(options ?? "{}"),
    comment,
  }));
  return schemas
    .map((schema, at) => ({ ...schema, differences: [...differences(schemas[at - 1], schema)] }))
    .reverse();
}
