import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { asFault, UsageError } from '../model/errors.ts';
import { unifiedDiff } from '../report/diff.ts';
import { readableDiff } from '../report/terminal.ts';
import { blobId } from '../text/blob-id.ts';
import { CASE_FILE, type Expectation, type Files, parseCase, readContents, writeCase, writePart } from './case.ts';
import { type Result, runCase } from './run.ts';

export interface CaseResult {
  /** The case's folder. */
  name: string;
  status: 'passed' | 'failed' | 'updated';
  /** How the run differs from what was expected, as lines of text. */
  differences: string[];
}

function findCases(folder: string): string[] {
  if (existsSync(join(folder, CASE_FILE))) return [folder];
  const entries = readdirSync(folder, { withFileTypes: true }).filter(
    (entry) => entry.isDirectory() && !['.git', 'node_modules'].includes(entry.name),
  );
  return entries
    .map(({ name }) => name)
    .sort()
    .flatMap((name) => findCases(join(folder, name)));
}

const describe = (file: Expectation['files'][number] | undefined): string =>
  file ? `${file.status}${file.reason ? ` (${file.reason})` : ''}` : 'no verdict';

function compareVerdicts(expected: Expectation, actual: Expectation): string[] {
  const differences: string[] = [];
  const compare = (subject: string, wanted: unknown, found: unknown): void => {
    if (wanted !== found) differences.push(`${subject}: expected ${wanted}, got ${found}`);
  };
  compare('exit status', expected.exit, actual.exit);
  for (let at = 0; at < Math.max(expected.files.length, actual.files.length); at++) {
    const [wanted, found] = [expected.files[at], actual.files[at]];
    const { path } = (wanted ?? found)!;
    if (wanted && found) compare(`file ${at + 1}`, wanted.path, found.path);
    compare(path, describe(wanted), describe(found));
    for (
      let edit = 0;
      wanted && found && edit < Math.max(wanted.edits?.length ?? 0, found.edits?.length ?? 0);
      edit++
    ) {
      compare(`${path}, edit ${edit + 1}`, wanted.edits?.[edit] ?? 'no verdict', found.edits?.[edit] ?? 'no verdict');
    }
  }
  const list = (items: readonly string[] | undefined): string => items?.toSorted().join(', ') || 'none';
  const links = ({ links = {} }: Expectation): string => list(Object.entries(links).map((link) => link.join(' -> ')));
  compare('removed files', list(expected.removed), list(actual.removed));
  compare('links', links(expected), links(actual));
  if (process.platform !== 'win32') compare('executable files', list(expected.executable), list(actual.executable));
  return differences;
}

function compareBytes(before: Files, expected: Files, actual: Files): string[] {
  return [...new Set([...expected.keys(), ...actual.keys()])].sort().flatMap((path) => {
    const [wanted, found] = [expected.get(path) ?? before.get(path), actual.get(path) ?? before.get(path)];
    if (wanted && found?.equals(wanted)) return [];
    if (!wanted || !found) return [`${path}: ${found ? 'was not expected to exist' : 'was expected to exist'}`];
    const [from, to] = [wanted, found].map((bytes) => ({ path, bytes, mode: 0o644, id: blobId(bytes) }));
    return [
      `${path}: the bytes differ (- expected, + got)`,
      ...readableDiff(unifiedDiff(from, to).replaceAll('\r', '␍')).map((line) => `  ${line}`),
    ];
  });
}

export function saveExpectations(
  folder: string,
  data: Parameters<typeof writeCase>[1],
  { verdicts, after }: Result,
): void {
  writePart(folder, 'after', after);
  writeCase(folder, { ...data, expected: verdicts });
}

async function replayCase(name: string, update: boolean): Promise<CaseResult> {
  try {
    const contents = readContents(name);
    const data = parseCase(name, contents.plans.get(CASE_FILE));
    const result = await runCase(data, contents);
    const differences = data.expected
      ? [
          ...compareVerdicts(data.expected, result.verdicts),
          ...compareBytes(contents.before, contents.after, result.after),
        ]
      : ['The case has no expectations. Run `patchplan replay --update` to write them.'];
    if (differences.length === 0) return { name, status: 'passed', differences };
    if (update) saveExpectations(name, data, result);
    return { name, status: update ? 'updated' : 'failed', differences };
  } catch (error) {
    return { name, status: 'failed', differences: [(error instanceof UsageError ? error : asFault(error)).message] };
  }
}

/** Runs every case under a folder, touching nothing else. With `update`, expectations that differ are rewritten. */
export async function replayCases(
  folder: string,
  { update = false }: { update?: boolean | undefined } = {},
): Promise<CaseResult[]> {
  const names = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? findCases(folder) : [];
  if (names.length === 0)
    throw new UsageError(
      `There is no replay case under ${folder}. Record one with \`patchplan apply PLAN --record DIR\`.`,
    );
  const results: CaseResult[] = [];
  for (const name of names) results.push(await replayCase(name, update));
  return results;
}
