import { printParseErrorCode, visit } from 'jsonc-parser';
import { PlanError, type Problem } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { positionsIn } from '../text/positions.ts';
import type { Parsed } from './native.ts';
import type { Path } from './problems.ts';

const CUT_OFF = 'the plan ends too soon, so it seems to be cut off; send it whole';

/** Walks the text, and throws if it has syntax errors, duplicate keys or too deep a nest. Slow, so done only on suspicion. */
function diagnose(text: string, name: string): void {
  const problems: Problem[] = [];
  const open: Set<string>[] = [];
  const stop = (line: number, column: number, message: string): never => {
    throw new PlanError(name, [...problems, { line: line + 1, column: column + 1, message }]);
  };
  const enter = (_offset: number, _length: number, line: number, column: number): void => {
    if (open.push(new Set()) > LIMITS.nesting)
      stop(line, column, `the plan is nested more than ${LIMITS.nesting} deep`);
  };
  const leave = (): void => void open.pop();
  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: leave,
      onArrayEnd: leave,
      onObjectProperty: (key, _offset, _length, line, column) => {
        const seen = open.at(-1)!;
        if (seen.has(key) && problems.length < 100)
          problems.push({ line: line + 1, column: column + 1, message: `the key \`${key}\` appears twice; keep one` });
        seen.add(key);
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
  if (problems.length > 0) throw new PlanError(name, problems);
}

/** Counts the keys in a value, in the order of the text. `firsts` learns the number of each object's first key. */
function countKeys(value: unknown, count: number, depth: number, firsts?: Map<unknown, number>): number {
  if (typeof value !== 'object' || value === null) return count;
  if (depth > LIMITS.nesting) return Number.NaN;
  let total = count;
  if (Array.isArray(value)) for (const item of value) total = countKeys(item, total, depth + 1, firsts);
  else {
    for (const key in value) {
      if (total++ === count) firsts?.set(value, count);
      const item = (value as Record<string, unknown>)[key];
      if (typeof item === 'object') total = countKeys(item, total, depth + 1, firsts);
    }
  }
  return total;
}

/** Inside a string a quote has a backslash before it, so in a valid plan this matches the keys and nothing else. */
const KEY = /[{,]\s*"[^"]*"\s*:/g;

function countKeysIn(text: string): number {
  let count = 0;
  while (KEY.test(text)) count++;
  return count;
}

/** The nth key of the data is the nth in the text, which gives positions without a second parse. */
function placesIn(text: string, data: unknown): NonNullable<Parsed['place']> {
  const firsts = new Map<unknown, number>();
  countKeys(data, 0, 0, firsts);
  const starts = Array.from(text.matchAll(KEY), ({ index }) => index);
  const position = positionsIn(text);
  return (path) => {
    let offset = Math.max(text.search(/\S/), 0);
    let value = data as Record<string | number, unknown> | undefined;
    path.forEach((step, at) => {
      const parent = value;
      value = parent?.[step] as typeof value;
      if (typeof step === 'number') offset = starts[firsts.get(value)!] ?? offset;
      else if (
        firsts.has(parent) &&
        (at === path.length - 1 || !Array.isArray(value) || !firsts.has(value[path[at + 1] as number]))
      ) {
        const earlier = Object.values(parent!).slice(0, Math.max(Object.keys(parent!).indexOf(step), 0));
        offset = text.indexOf('"', starts[countKeys(earlier, firsts.get(parent)! + earlier.length, 0)] ?? offset);
      }
    });
    return position(offset);
  };
}

export function parseJson(text: string, name: string): Parsed {
  // `JSON.parse` would build a deep nest in full, at a great cost in memory, before anything could refuse it.
  if (text.includes('['.repeat(LIMITS.nesting + 1))) diagnose(text, name);
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch (error) {
    diagnose(text, name);
    throw new PlanError(name, [{ line: 1, message: `not valid JSON: ${(error as Error).message}` }]);
  }
  // `JSON.parse` keeps the last of two equal keys without a word, which would drop edits.
  if (countKeys(data, 0, 0) !== countKeysIn(text)) diagnose(text, name);
  let place: Parsed['place'];
  return {
    data,
    place(path: Path): ReturnType<NonNullable<Parsed['place']>> {
      place ??= placesIn(text, data);
      return place(path);
    },
  };
}
