import * as v from 'valibot';
import { described } from '../model/described.ts';
import { glanceAt } from './glance.ts';

const text = (description: string): v.GenericSchema<string> => described(v.string(), description);
const flag = (description: string): v.OptionalSchema<v.GenericSchema<boolean>, undefined> =>
  v.optional(described(v.boolean(), description));
const hex = (description: string, message: string): v.OptionalSchema<v.GenericSchema<string>, undefined> =>
  v.optional(described(v.pipe(v.string(), v.regex(/^[0-9a-fA-F]{7,64}$/, message)), description));

const anchor = text('An anchor such as 12:a80, or a whole line as `patchplan cat` shows it.');
const newLines = text('The new lines. An empty text removes the old ones.');
const nonEmpty = v.pipe(v.string(), v.minLength(1, 'must not be empty'));
const verbatim = flag('Write the text even if it looks like a slip.');
const indent = v.optional(
  described(v.literal('match'), 'Shift new text to the depth of the line that it is anchored to.'),
);
const common = { verbatim, indent };

const rangeEnd = { to: v.optional(anchor), to_anchor: v.optional(anchor), replace: newLines, ...common };

const RHO_FIELDS = {
  set_line: { anchor, new_text: newLines },
  replace_lines: { start_anchor: anchor, end_anchor: anchor, new_text: newLines },
  insert_after: { anchor, text: nonEmpty },
  replace: { old_text: v.string(), new_text: v.string(), all: v.optional(v.boolean()) },
};

/** Flat ops are often dumped with every field of every kind, the unused ones null. */
const unused = v.optional(v.null());
const flatOp = {
  anchor: unused,
  start_anchor: unused,
  end_anchor: unused,
  new_text: unused,
  text: unused,
  old_text: unused,
  all: v.optional(v.literal(false)),
  ...common,
};

/** Each shape of edit, by the key that marks it. */
const EDITS = {
  from: v.strictObject({ from: anchor, ...rangeEnd }),
  from_anchor: v.strictObject({ from_anchor: anchor, ...rangeEnd }),
  after: v.strictObject({ after: anchor, insert: newLines, ...common }),
  before: v.strictObject({ before: anchor, insert: newLines, ...common }),
  search: v.strictObject({
    search: text('The text to find. With a final newline it is a block of whole lines.'),
    replace: text('The text to put in its place.'),
    all: flag('Replace every match.'),
    nth: v.optional(
      v.pipe(
        v.number(),
        v.integer('must be a whole number'),
        v.minValue(1, 'counts from 1'),
        v.description('Replace this match.'),
      ),
    ),
    eof: flag('Try the end of the file first.'),
    ...common,
  }),
  set_line: v.strictObject({ set_line: v.strictObject(RHO_FIELDS.set_line), ...common }),
  replace_lines: v.strictObject({ replace_lines: v.strictObject(RHO_FIELDS.replace_lines), ...common }),
  insert_after: v.strictObject({ insert_after: v.strictObject(RHO_FIELDS.insert_after), ...common }),
  kind: v.variant('kind', [
    v.strictObject({ kind: v.literal('set_line'), ...flatOp, ...RHO_FIELDS.set_line }),
    v.strictObject({ kind: v.literal('replace_lines'), ...flatOp, ...RHO_FIELDS.replace_lines }),
    v.strictObject({ kind: v.literal('insert_after'), ...flatOp, ...RHO_FIELDS.insert_after }),
    v.strictObject({ kind: v.literal('replace'), ...flatOp, ...RHO_FIELDS.replace }),
  ]),
  replace: v.strictObject({ replace: v.strictObject(RHO_FIELDS.replace), ...common }),
};

const anyEdit = v.union(Object.values(EDITS));
const MARKS = Object.keys(EDITS) as (keyof typeof EDITS)[];
const noEdit = v.never('must be an edit, with `from`, `after`, `before` or `search`');

export type EditInput = v.InferInput<typeof anyEdit>;

const sound = v.any();
const isRange = glanceAt(EDITS.from.entries);
const isSearch = glanceAt(EDITS.search.entries);
const isAfter = glanceAt(EDITS.after.entries);
const isBefore = glanceAt(EDITS.before.entries);

/** Choosing the shape by its mark is faster than trying each, and its errors are about the shape that was meant. */
const edit = v.lazy((input): v.GenericSchema<EditInput> => {
  if (input === undefined) return anyEdit;
  if (typeof input !== 'object' || input === null) return noEdit;
  if (isRange(input) || isSearch(input) || isAfter(input) || isBefore(input)) return sound;
  for (const mark of MARKS) {
    const value = (input as Record<string, unknown>)[mark];
    if (value !== undefined && (mark !== 'replace' || (typeof value === 'object' && value !== null)))
      return EDITS[mark];
  }
  return noEdit;
});

const file = v.strictObject({
  path: v.pipe(nonEmpty, v.description('Relative to the repository root, or to the current folder outside one.')),
  base: hex(
    'The git blob id of the text that was read.',
    'must be a blob id of 7 or more hex digits, as `patchplan cat` prints it',
  ),
  edits: v.optional(v.array(edit)),
  write: v.optional(text('The whole content. Over other content, it needs a matching `base`.')),
  delete: flag('Delete the file.'),
  move: v.optional(v.pipe(nonEmpty, v.description('The new path. It must not exist.'))),
  verbatim,
});

export const planSchema = v.strictObject({
  $schema: v.optional(v.string()),
  message: v.optional(text('The commit message.')),
  base: hex('The commit that the plan was written against.', 'must be a commit id of 7 or more hex digits'),
  indent,
  files: v.pipe(v.array(file), v.minLength(1, 'must name at least one file')),
});

export type PlanInput = v.InferInput<typeof planSchema>;
export type FileInput = v.InferInput<typeof file>;

/** The keys that an edit may have, for suggestions. */
export const EDIT_KEYS: readonly string[] = [...MARKS, 'to', 'insert', 'all', 'nth', 'eof', 'verbatim', 'indent'];
