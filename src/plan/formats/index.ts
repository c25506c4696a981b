import type { Plan } from '../../model/plan.ts';
import { Cursor } from './cursor.ts';
import { firstValue, opensFlow, type Syntax, sight, syntaxAt } from './native.ts';
import { KINDS, Reply } from './reply.ts';

export const FORMATS = ['yaml', 'json', 'search-replace', 'codex', 'diff', 'rho'] as const;
export type Format = (typeof FORMATS)[number];

export interface ReadOptions {
  /** The plan's path, or a label such as `stdin`. */
  name: string;
  /** The file to edit where the text names none. */
  path?: string;
  format?: Format;
}

/** Reads a YAML or JSON plan, or throws a `PlanError`. */
export type NativeReader = (text: string, syntax: Syntax) => Plan;

/** Reads a plan in any format, alone or inside a model's reply. `text` has no byte order mark. */
export function readAnyFormat(text: string, options: ReadOptions, readNative: NativeReader): Plan {
  const { name, path, format } = options;
  const forced = format === 'yaml' || format === 'json' ? format : undefined;
  const only = format === 'yaml' || format === 'json' ? 'native' : format;
  const top = new Cursor(text, name).advance();
  // YAML's flow style can start exactly like JSON, and a YAML parser reads both.
  const readWhole = (): Plan => readNative(text, forced ?? (/\.ya?ml$/i.test(name) ? 'yaml' : syntaxAt(top)));

  let likely = false;
  if (!only || only === 'native') {
    if (opensFlow(firstValue(top))) return readWhole();
    const head = sight(top);
    if (head.certain || (head.likely && head.stop.done)) return readWhole();
    likely = head.likely;
  }

  const { native, files, subjects } = new Reply(top.fork(), path, only).read();
  if (files.length) return { name, ...(subjects.length === 1 && subjects[0] && { message: subjects[0] }), files };
  // What precedes an unfenced plan is prose, unless the input's name or first keys say that it is a broken plan.
  const broken = likely || Boolean(forced) || (native !== undefined && /\.(?:ya?ml|json)$/i.test(name));
  if (native && (native.fenced || !broken)) return readNative(native.text, forced ?? native.syntax);
  if (broken) return readWhole();
  const expected = only ? KINDS[only] : `one of: ${Object.values(KINDS).join(', ')}`;
  return top.fail(`found no plan; expected ${expected}`, 1);
}
