import * as v from 'valibot';
import { described } from '../model/described.ts';
import { FAULT_CODES } from '../model/errors.ts';
import { REFUSAL_CODES } from '../model/refusal.ts';
import { PLACINGS } from '../model/span.ts';
import { BASE_SOURCES } from '../model/versions.ts';

const optional = <S extends v.GenericSchema>(schema: S, text: string): v.OptionalSchema<S, undefined> =>
  v.optional(described(schema, text));

const strings = v.array(v.string());
const code = v.picklist(REFUSAL_CODES);
const status = v.picklist(['applied', 'unchanged', 'rejected', 'skipped']);

const retry = {
  message: optional(v.string(), 'The cause of a refusal, then its cure.'),
  line: optional(v.number(), 'For a refusal, its line in the plan.'),
  anchors: optional(
    strings,
    'For an applied edit, the anchor of each line written. For a refusal, anchors to retry with.',
  ),
  lines: optional(strings, 'For a refusal, the text there now, as shown lines.'),
  baseLines: optional(strings, 'For a refusal, the text there in the base, as shown lines.'),
};

const verdict = v.object({
  status: described(
    v.picklist(['applied', 'unchanged', 'refused', 'skipped']),
    'A skipped edit is sound, but was not written.',
  ),
  code: optional(code, 'Why the edit was refused.'),
  how: optional(v.picklist(PLACINGS), 'How the edit was located.'),
  indentShift: optional(v.number(), 'Columns by which the new text was re-indented.'),
  note: v.optional(v.string()),
  ...retry,
});

const file = v.object({
  path: described(v.string(), 'Relative to the root.'),
  plan: described(v.string(), 'The name of the plan that the entry is in.'),
  action: v.picklist(['edit', 'write', 'delete', 'move']),
  movedTo: v.optional(v.string()),
  status: described(status, "A skipped file was left alone for another's sake."),
  reason: optional(code, "The code of the file's first refusal."),
  refusal: optional(v.object({ code, ...retry }), 'A refusal of the file as a whole.'),
  before: described(v.nullable(v.string()), "The file's blob id before the plan; null if it was absent or not read."),
  after: described(
    v.nullable(v.string()),
    'Its blob id after the plan, at its new path if it moved; null if it is absent or was not read.',
  ),
  base: optional(
    v.object({ id: v.string(), source: v.picklist(BASE_SOURCES) }),
    'The older version that the edits were carried from.',
  ),
  window: optional(v.boolean(), 'An anchor was followed through the 40-line window.'),
  diff: optional(v.string(), 'A diff that `git apply` accepts; empty where nothing changed.'),
  edits: described(v.array(verdict), 'A verdict for each edit, in plan order.'),
});

export const reportSchema = v.object({
  version: v.literal(1),
  dryRun: v.boolean(),
  counts: v.object({ applied: v.number(), unchanged: v.number(), rejected: v.number(), skipped: v.number() }),
  commit: optional(v.string(), 'The commit that was made; the last, if there are several.'),
  commits: optional(strings, 'Every commit that was made, in order.'),
  files: described(v.array(file), 'In plan order.'),
  removedPlans: optional(strings, 'Plans that left the inbox because all of them landed.'),
  check: optional(
    v.object({ command: v.string(), passed: v.boolean(), output: v.string() }),
    'The check, with the end of its output.',
  ),
  notes: v.optional(strings),
  error: optional(
    v.object({
      code: v.picklist([...FAULT_CODES, 'invalid-plan', 'usage']),
      message: v.string(),
      problems: optional(
        v.array(
          v.object({
            plan: v.string(),
            line: v.optional(v.number()),
            column: v.optional(v.number()),
            message: v.string(),
          }),
        ),
        'What is wrong with a plan.',
      ),
      notRestored: optional(strings, 'Files that the rollback could not put back.'),
    }),
    'Why the run as a whole failed.',
  ),
});

export type Report = v.InferOutput<typeof reportSchema>;
export type FileReport = v.InferOutput<typeof file>;
export type Verdict = v.InferOutput<typeof verdict>;
