import { closest, distance } from 'fastest-levenshtein';
import type * as v from 'valibot';
import { EDIT_KEYS, planSchema } from './schema.ts';

/** The keys and indices that lead to a value in a plan. */
export type Path = readonly (string | number)[];

export interface Flaw {
  path: Path;
  message: string;
}

const RHO_KEYS = ['anchor', 'start_anchor', 'end_anchor', 'new_text', 'old_text', 'text', 'all'];
const EDIT_SHAPES = '`from` and `search` go with `replace`, and `after` and `before` with `insert`';
const FILE_KEYS = Object.keys(planSchema.entries.files.item.entries);

/** What other tools call our keys. */
const SYNONYMS: Record<string, string> = {
  file: 'path',
  file_path: 'path',
  filename: 'path',
  content: 'write',
  create: 'write',
  rename: 'move',
  remove: 'delete',
  changes: 'edits',
  old: 'search',
  find: 'search',
  old_string: 'search',
  old_str: 'search',
  new: 'replace',
  with: 'replace',
  new_string: 'replace',
  new_str: 'replace',
  start: 'from',
  end: 'to',
};

const keysAt = (depth: number): readonly string[] =>
  depth === 1 ? Object.keys(planSchema.entries) : depth === 3 ? FILE_KEYS : depth === 5 ? EDIT_KEYS : RHO_KEYS;

function unknownKey(key: string, depth: number): string {
  const keys = keysAt(depth);
  if (depth === 5 && key === 'delete') return 'an edit has no `delete`; to remove lines, write `replace: ""`';
  if (keys.includes(key)) return `\`${key}\` does not belong in this kind of edit; ${EDIT_SHAPES}`;
  const short = key.slice(0, 40);
  const nearest = Object.hasOwn(SYNONYMS, key) && keys.includes(SYNONYMS[key]!) ? SYNONYMS[key]! : closest(short, keys);
  const near = nearest === SYNONYMS[key] || distance(short, nearest) <= Math.max(2, short.length / 2);
  return `unknown key \`${short}\`; ${near ? `did you mean \`${nearest}\`?` : depth === 5 ? EDIT_SHAPES : `the keys here are ${keys.join(', ')}`}`;
}

const EXPECTED: Record<string, string> = {
  string: 'text',
  boolean: 'true or false',
  number: 'a number',
  Array: 'a list',
  Object: 'a map',
};

function wrongValue(name: string, issue: v.BaseIssue<unknown>): string {
  if (issue.kind === 'validation') return `${name} ${issue.message}`;
  const expected = `${name} must be ${EXPECTED[issue.expected ?? ''] ?? issue.expected}`;
  if (issue.expected !== 'string') return expected;
  if (issue.input === null) return `${name} has no value; write "" for no text, or quote the word`;
  return `${expected}; put it in quotes`;
}

/** Words an issue of the schema for the plan's author. */
export function describeIssue(issue: v.BaseIssue<unknown>): Flaw[] {
  const path = (issue.path ?? []).map(({ key }) => key as string | number);
  const key = path.at(-1);
  const name = typeof key === 'string' ? `\`${key}\`` : key === undefined ? 'the plan' : `item ${key + 1}`;
  if (issue.type === 'never') {
    const keys =
      typeof issue.input === 'object' && issue.input !== null && !Array.isArray(issue.input)
        ? Object.keys(issue.input)
        : [];
    const unknown = keys.filter((other) => !EDIT_KEYS.includes(other));
    if (unknown.length === 0) return [{ path, message: `${name} ${issue.message}` }];
    return unknown.map((other) => ({ path: [...path, other], message: unknownKey(other, path.length + 1) }));
  }
  const item = issue.path?.at(-1);
  if (item?.origin !== 'key') return [{ path, message: wrongValue(name, issue) }];
  if (issue.expected !== 'never') {
    const hint = key === 'replace' ? '; to delete the text, write `replace: ""`' : '';
    return [{ path: path.slice(0, -1), message: `${name} is missing${hint}` }];
  }
  // The schema stops at an object's first unknown key.
  const keys = Object.keys(item.input as object).filter(
    (other) => other === key || !keysAt(path.length).includes(other),
  );
  const known = (other: string): boolean =>
    other !== key && path.length === 5 && (RHO_KEYS.includes(other) || other === 'to_anchor');
  return keys
    .filter((other) => !known(other))
    .map((other) => ({ path: [...path.slice(0, -1), other], message: unknownKey(other, path.length) }));
}
