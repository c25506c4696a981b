import { shortId } from '../text/blob-id.ts';
import { neutralise, splitLines } from '../text/strings.ts';
import { refusalsOf, remarksOn, summarise } from './report.ts';
import type { FileReport, Report } from './schema.ts';

export interface TerminalOptions {
  colour?: boolean | undefined;
  /** Show the diffs that the report has. */
  diffs?: boolean | undefined;
}

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;
type Style = keyof typeof CODES;
export type Paint = (style: Style | undefined, text: string) => string;

/** Everything foreign is printed through this, so its control characters never reach the terminal. */
export const painter =
  (colour: boolean | undefined): Paint =>
  (style, text) =>
    colour && style ? `\x1b[${CODES[style]}m${neutralise(text)}\x1b[0m` : neutralise(text);

const STATUS_STYLES = { applied: 'green', unchanged: 'dim', rejected: 'red', skipped: 'yellow' } as const;
const DIFF_STYLES: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan' };

export const textLines = (text: string): string[] => splitLines(text).map((line) => line.replace(/\r$/, ''));

/** A diff's hunks, for people: its header would only repeat the file's line. */
export function readableDiff(diff: string): string[] {
  const hunks = diff.indexOf('\n@@ ');
  if (hunks >= 0) return textLines(diff.slice(hunks + 1));
  return diff.includes('\nGIT binary patch\n') ? ['(binary, or not UTF-8)'] : [];
}

export const titleOf = ({ path, movedTo }: FileReport): string =>
  movedTo === undefined ? path : `${path} -> ${movedTo}`;

function fileLines(file: FileReport, paint: Paint, diffs: boolean | undefined, out: string[]): void {
  const remarks =
    file.status === 'rejected' ? (file.before ? [`now base ${shortId(file.before)}`] : []) : remarksOn(file);
  const tail = remarks.length > 0 ? `  ${paint('dim', remarks.join(', '))}` : '';
  out.push(`${paint(STATUS_STYLES[file.status], file.status.padEnd(9))} ${paint('bold', titleOf(file))}${tail}`);
  for (const { code, message, edit, line, lines, baseLines } of file.status === 'rejected' ? refusalsOf(file) : []) {
    const place = [edit && `edit ${edit}`, line && `${file.plan}:${line}`].filter(Boolean).join(', ');
    out.push(
      `  ${paint('red', code)}${place && paint('dim', ` (${place})`)}`,
      `    ${paint(undefined, message ?? '')}`,
    );
    for (const [label, shown] of [
      ['in the base:', baseLines],
      ['now:', lines],
    ] as const) {
      if (baseLines && shown) out.push(`    ${paint('dim', label)}`);
      for (const text of shown ?? []) out.push(`      ${paint(undefined, text)}`);
    }
  }
  file.edits.forEach(({ note }, index) => {
    if (note) out.push(`  ${paint('yellow', 'note')} ${paint('dim', `(edit ${index + 1})`)} ${paint(undefined, note)}`);
  });
  if (diffs && file.diff)
    for (const line of readableDiff(file.diff)) out.push(`  ${paint(DIFF_STYLES[line[0] ?? ''], line)}`);
}

/** Why a run failed as a whole, if it did. */
export function renderError({ error }: Report, { colour }: TerminalOptions = {}): string {
  if (!error) return '';
  const paint = painter(colour);
  const lines = textLines(error.message).map((line) => paint(undefined, line));
  const kept = (error.notRestored ?? []).map((path) => `${paint('red', 'not restored')} ${paint(undefined, path)}\n`);
  return `${paint('red', 'patchplan:')} ${lines.length > 1 && error.problems ? 'the plan cannot be used\n' : ''}${lines.join('\n')}\n${kept.join('')}`;
}

export function renderTerminal(report: Report, { colour, diffs }: TerminalOptions = {}): string {
  const paint = painter(colour);
  const out = (report.notes ?? []).map((note) => paint('yellow', note));
  if (report.error && report.files.length === 0) return out.map((line) => `${line}\n`).join('');
  for (const file of report.files) fileLines(file, paint, diffs, out);
  const { check, commits, removedPlans } = report;
  if (check)
    out.push(
      '',
      `${check.passed ? paint('green', 'check passed') : paint('red', 'check failed')}  ${paint('dim', check.command)}`,
    );
  if (check && !check.passed)
    for (const line of textLines(check.output.replace(/\x1b\[[\d;]*m/g, ''))) out.push(`  ${paint(undefined, line)}`);
  const ending = [
    summarise(report),
    commits && `committed ${commits.length > 1 ? `${commits.length} commits, up to ` : ''}${shortId(commits.at(-1)!)}`,
    removedPlans && `removed ${removedPlans.join(', ')}`,
  ];
  out.push('', paint('bold', ending.filter(Boolean).join('; ')));
  return `${out.join('\n')}\n`;
}
