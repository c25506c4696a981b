import { toJsonSchema } from '@valibot/to-json-schema';
import { planSchema } from '../plan/schema.ts';
import { reportSchema } from '../report/schema.ts';

/** The JSON Schema of plans or of reports, from the same definitions that check and type them. */
export const jsonSchema = (kind: 'plan' | 'report' = 'plan'): object => ({
  title: `patchplan ${kind}`,
  ...toJsonSchema(kind === 'plan' ? planSchema : reportSchema),
});
