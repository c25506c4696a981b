import { shortId } from '../text/blob-id.ts';
import { neutralise, neutraliseLines, splitLines, toLf } from '../text/strings.ts';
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
function hunksOf(diff: string): string {
  const start = diff.indexOf('\n@@ ');
  if (start >= 0) return toLf(diff.slice(start + 1));
  return diff.includes('\nGIT binary patch\n') ? '(binary, or not UTF-8)\n' : '';
}

export const readableDiff = (diff: string): string[] => splitLines(hunksOf(diff));

export const titleOf = ({ path, movedTo }: FileReport): string =>
  movedTo === undefined ? path : `${path} -> ${movedTo}`;

function renderRefusal(
  { code, message = '', edit, line, lines, baseLines }: ReturnType<typeof refusalsOf>[number],
  plan: string,
  paint: Paint,
): string {
  const place = [edit && `edit ${edit}`, line && `${plan}:${line}`].filter(Boolean).join(', ');
  const block = (label: string, shown: string[] | undefined): string =>
    shown?.length
      ? `${baseLines ? `    ${paint('dim', label)}\n` : ''}      ${neutraliseLines(shown.join('\n      '))}\n`
      : '';
  return `  ${paint('red', code)}${place && paint('dim', ` (${place})`)}\n    ${neutralise(message)}\n${block('in the base:', baseLines)}${block('now:', lines)}`;
}

function renderDiff(diff: string, paint: Paint, colour: boolean | undefined): string {
  if (colour)
    return readableDiff(diff)
      .map((line) => `  ${paint(DIFF_STYLES[line[0] ?? ''], line)}\n`)
      .join('');
  const hunks = neutraliseLines(hunksOf(diff));
  return hunks && `  ${hunks.slice(0, -1).replaceAll('\n', '\n  ')}\n`;
}

function renderFile(file: FileReport, paint: Paint, { colour, diffs }: TerminalOptions): string {
  const { status, before, edits } = file;
  const remarks = status === 'rejected' ? before && `now base ${shortId(before)}` : remarksOn(file).join(', ');
  let text = `${paint(STATUS_STYLES[status], status.padEnd(9))} ${paint('bold', titleOf(file))}${remarks ? `  ${paint('dim', remarks)}` : ''}\n`;
  if (status === 'rejected') for (const refusal of refusalsOf(file)) text += renderRefusal(refusal, file.plan, paint);
  for (let index = 0; index < edits.length; index++) {
    const { note } = edits[index]!;
    if (note) text += `  ${paint('yellow', 'note')} ${paint('dim', `(edit ${index + 1})`)} ${neutralise(note)}\n`;
  }
  return diffs && file.diff ? text + renderDiff(file.diff, paint, colour) : text;
}

/** Why a run failed as a whole, if it did. */
export function renderError({ error }: Report, { colour }: TerminalOptions = {}): string {
  if (!error) return '';
  const paint = painter(colour);
  const lines = textLines(error.message).map((line) => paint(undefined, line));
  const kept = (error.notRestored ?? []).map((path) => `${paint('red', 'not restored')} ${paint(undefined, path)}\n`);
  return `${paint('red', 'patchplan:')} ${lines.length > 1 && error.problems ? 'the plan cannot be used\n' : ''}${lines.join('\n')}\n${kept.join('')}`;
}

/** The terminal view, a file at a time, so that a large one need never be a single string. */
export function* terminalPieces(report: Report, options: TerminalOptions = {}): Generator<string> {
  const paint = painter(options.colour);
  for (const note of report.notes ?? []) yield `${paint('yellow', note)}\n`;
  if (report.error && report.files.length === 0) return;
  // Refusals come last, where a long run does not scroll them away.
  for (const last of [false, true])
    for (const file of report.files) if ((file.status === 'rejected') === last) yield renderFile(file, paint, options);
  const out: string[] = [];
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
  yield `${out.join('\n')}\n`;
}

export const renderTerminal = (report: Report, options?: TerminalOptions): string =>
  [...terminalPieces(report, options)].join('');
