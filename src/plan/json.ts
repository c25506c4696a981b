import { printParseErrorCode, visit } from 'jsonc-parser';
import { PlanError, type Problem } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import type { Parsed } from './native.ts';
import type { Path } from './problems.ts';

const CUT_OFF = 'the plan ends too soon, so it seems to be cut off; send it whole';

/** No plan is deeper than this, so the positions of deeper values are never asked for. */
const PLAN_DEPTH = 6;

interface Survey {
  places: Map<string, { line: number; column: number }>;
  problems: Problem[];
}

const keyOf = (path: Path): string => path.join('\n');

/** Walks the text for positions, duplicate keys and syntax errors. Far slower than `JSON.parse`, so done only on need. */
function survey(text: string, name: string): Survey {
  const { places, problems }: Survey = { places: new Map(), problems: [] };
  const open: Set<string>[] = [];
  const stop = (line: number, column: number, message: string): never => {
    throw new PlanError(name, [...problems, { line: line + 1, column: column + 1, message }]);
  };
  const note = (path: Path, line: number, column: number): void => {
    if (!places.has(keyOf(path))) places.set(keyOf(path), { line: line + 1, column: column + 1 });
  };
  const enter = (_offset: number, _length: number, line: number, column: number, path: () => Path): void => {
    if (open.push(new Set()) > LIMITS.nesting)
      stop(line, column, `the plan is nested more than ${LIMITS.nesting} deep`);
    if (open.length <= PLAN_DEPTH) note(path(), line, column);
  };
  const leave = (): void => void open.pop();
  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: leave,
      onArrayEnd: leave,
      onObjectProperty: (key, _offset, _length, line, column, path) => {
        const seen = open.at(-1)!;
        if (seen.has(key))
          problems.push({ line: line + 1, column: column + 1, message: `the key \`${key}\` appears twice; keep one` });
        seen.add(key);
        if (open.length <= PLAN_DEPTH) note([...path(), key], line, column);
      },
      onError: (code, offset, length, line, column) => {
        const words = printParseErrorCode(code)
          .replace(/\B[A-Z]/g, ' $&')
          .toLowerCase();
        const cut =
          open.length > 0 && text.slice(offset + length).trim() === '' && text[offset] !== '}' && text[offset] !== ']';
        stop(line, column, cut ? CUT_OFF : `not valid JSON: ${words}`);
      },
    },
    { disallowComments: true },
  );
  return { places, problems };
}

function countKeys(value: unknown, depth: number): number {
  if (typeof value !== 'object' || value === null || depth > PLAN_DEPTH) return 0;
  let count = 0;
  if (Array.isArray(value)) for (const item of value) count += countKeys(item, depth + 1);
  else for (const key in value) count += 1 + countKeys((value as Record<string, unknown>)[key], depth + 1);
  return count;
}

/** Inside a string a quote has a backslash before it, so in valid JSON this matches keys and nothing else. */
const KEY = /[{,]\s*"[\w$\\]+"\s*:/g;

function countKeysIn(text: string): number {
  let count = 0;
  while (KEY.test(text)) count++;
  return count;
}

export function parseJson(text: string, name: string): Parsed {
  // `JSON.parse` would build a deep nest in full, at a great cost in memory, before anything could refuse it.
  if (text.includes('['.repeat(LIMITS.nesting + 1))) survey(text, name);
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    survey(text, name);
    throw new PlanError(name, [{ line: 1, message: `not valid JSON: ${(error as Error).message}` }]);
  }
  // `JSON.parse` keeps the last of two equal keys without a word, which would drop edits.
  let surveyed = countKeys(data, 0) === countKeysIn(text) ? undefined : survey(text, name);
  const place: Parsed['place'] = (path) => {
    surveyed ??= survey(text, name);
    for (let length = path.length; length >= 0; length--) {
      const found = surveyed.places.get(keyOf(path.slice(0, length)));
      if (found) return found;
    }
    return undefined;
  };
  return { data, place, problems: surveyed?.problems };
}
