import type * as v from 'valibot';

/** Whether a schema takes every string: it is one, perhaps optional, with nothing piped on but descriptions. */
function takesAnyText(schema: v.GenericSchema): boolean {
  if (schema.type === 'optional') return takesAnyText((schema as v.OptionalSchema<v.GenericSchema, never>).wrapped);
  const steps = 'pipe' in schema ? (schema.pipe as v.GenericSchema[]) : [];
  return schema.type === 'string' && steps.every((step) => (step.kind as string) === 'metadata' || takesAnyText(step));
}

/**
 * A quick test, drawn from an object's schema, for values that are nothing but texts under the right keys.
 * The schema accepts whatever passes it. Whatever does not is for the schema to judge.
 */
export function glanceAt(entries: v.ObjectEntries): (input: object) => boolean {
  const required = Object.values(entries).filter(({ type }) => type !== 'optional').length;
  const counts = new Map<string, number>();
  for (const [key, schema] of Object.entries(entries))
    if (takesAnyText(schema)) counts.set(key, Number(schema.type !== 'optional'));
  return (input) => {
    let found = 0;
    for (const key in input) {
      const count = counts.get(key);
      if (count === undefined || typeof (input as Record<string, unknown>)[key] !== 'string') return false;
      found += count;
    }
    return found === required;
  };
}
