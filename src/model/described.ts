import * as v from 'valibot';

/** Gives a schema a description for its JSON Schema, without the cost that a pipe adds to checking each value. */
export const described = <S extends v.GenericSchema>(schema: S, text: string): S => ({
  ...schema,
  ...v.pipe(schema, v.description(text)),
  '~run': schema['~run'],
});
