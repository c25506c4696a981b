import { readFileSync, statSync } from 'node:fs';
import { errorCode, PlanError } from '../model/errors.ts';
import { inMib, LIMITS } from '../model/limits.ts';
import type { Plan } from '../model/plan.ts';
import { type Format, readAnyFormat } from './formats/index.ts';
import { parseJson } from './json.ts';
import { toPlan } from './native.ts';
import type { PlanInput } from './schema.ts';
import { parseYaml } from './yaml.ts';

export interface ReadPlanOptions {
  /** What errors and reports call the plan. */
  name?: string | undefined;
  /** By default the content decides. */
  format?: Format | undefined;
  /** The file to edit, for formats that name none. */
  path?: string | undefined;
}

export const tooLarge = (name: string): PlanError =>
  new PlanError(name, [{ message: `a plan may be at most ${inMib(LIMITS.planBytes)}; split it` }]);

const NOT_UTF8 =
  "the plan is not UTF-8 text; save it as UTF-8 (Windows PowerShell's > writes UTF-16: use `Set-Content -Encoding utf8`)";

function decode(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new PlanError(name, [{ message: NOT_UTF8 }]);
  }
}

/** Reads a plan in any format, or checks one given as data. Throws `PlanError` with every problem found. */
export function readPlan(input: string | Uint8Array | PlanInput, options: ReadPlanOptions = {}): Plan {
  const { name = 'plan', format, path } = options;
  if (typeof input !== 'string' && !(input instanceof Uint8Array)) return toPlan({ data: input }, name, path);
  if (input.length > LIMITS.planBytes) throw tooLarge(name);
  const text = typeof input === 'string' ? input.replace(/^\ufeff/, '') : decode(input, name);
  if (text.slice(0, 8).includes('\0')) throw new PlanError(name, [{ message: NOT_UTF8 }]);
  if (!/^\s*[[{]/.test(text) && !text.includes('\n') && /\r./.test(text)) {
    throw new PlanError(name, [{ line: 1, message: 'the lines of the plan end in CR alone; save it with LF or CRLF' }]);
  }
  return readAnyFormat(text, { name, format, path }, (source, syntax) =>
    toPlan((syntax === 'json' ? parseJson : parseYaml)(source, name), name, path),
  );
}

const UNREADABLE: Record<string, string> = {
  ENOENT: 'there is no such plan',
  EISDIR: 'this is a folder; name the plans in it',
};

export function readPlanBytes(file: string, name: string): Buffer {
  try {
    if (statSync(file).size > LIMITS.planBytes) throw tooLarge(name);
    return readFileSync(file);
  } catch (error) {
    if (error instanceof PlanError) throw error;
    throw new PlanError(name, [
      { message: UNREADABLE[errorCode(error) ?? ''] ?? `cannot be read: ${(error as Error).message}` },
    ]);
  }
}
