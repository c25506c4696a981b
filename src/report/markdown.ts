import { neutralise } from '../text/strings.ts';
import { refusalsOf, remarksOn, summarise } from './report.ts';
import type { FileReport, Report } from './schema.ts';
import { readableDiff, textLines, titleOf } from './terminal.ts';

export interface MarkdownOptions {
  /** Cut the text to this size, refusals first and diffs last, and say what was left out. */
  maxBytes?: number | undefined;
  /** Where the whole report is, for the notice of a cut. */
  fullReport?: string | undefined;
}

const MOST_BLOCK_LINES = 400;
const MOST_LINE_WIDTH = 1000;

const longestTicks = (text: string): number =>
  (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);

/** Foreign text within a line. Inside <code> GitHub makes no links or mentions, and entities keep Markdown from reading the rest. */
const code = (text: string): string =>
  `<code>${neutralise(text.slice(0, MOST_LINE_WIDTH)).replace(/[!-,:-@[-`{-~]|(?<=www)\./gi, (char) => `&#${char.charCodeAt(0)};`)}</code>`;

/** Foreign text as a block, in a fence longer than any that it holds. */
function fenced(lines: readonly string[], language = 'text'): string {
  const kept = lines
    .slice(0, MOST_BLOCK_LINES)
    .map((line) => neutralise(line.length > MOST_LINE_WIDTH ? `${line.slice(0, MOST_LINE_WIDTH)}…` : line));
  if (lines.length > kept.length) kept.push(`… ${lines.length - kept.length} more lines`);
  const fence = '`'.repeat(Math.max(3, longestTicks(kept.join('\n')) + 1));
  return `${fence}${language}\n${kept.join('\n')}\n${fence}\n\n`;
}

/** Wraps a message, since a code block does not. */
const wrapped = (text: string): string[] => text.slice(0, MOST_LINE_WIDTH * 4).match(/\S.{0,99}(?=\s|$)|\S+/gs) ?? [];

const ICONS = { applied: '✅', unchanged: '➖', rejected: '❌', skipped: '⏭️' } as const;

const row = (file: FileReport): string =>
  `| ${ICONS[file.status]}&nbsp;${file.status} | ${code(titleOf(file))} | ${file.reason ? `\`${file.reason}\`` : remarksOn(file).join(', ')} |\n`;

const refusalBlocks = (file: FileReport): string[] =>
  refusalsOf(file).map(({ code: reason, message, edit, line, lines, baseLines }) => {
    const place = `${edit ? `, edit ${edit}` : ''}${line ? `, at ${code(`${file.plan}:${line}`)}` : ''}`;
    const base = baseLines ? ['', 'In the base:', ...baseLines] : [];
    const now = lines?.length ? ['', ...(baseLines ? ['Now:'] : []), ...lines] : [];
    return `**\`${reason}\`** in ${code(file.path)}${place}\n\n${fenced([...wrapped(message ?? ''), ...base, ...now])}`;
  });

function diffBlock(file: FileReport): string[] {
  const lines = readableDiff(file.diff ?? '');
  return lines.length === 0
    ? []
    : [`<details><summary>${code(titleOf(file))}</summary>\n\n${fenced(lines, 'diff')}</details>\n\n`];
}

function heading(report: Report): string {
  const { error, check, commits, notes, removedPlans } = report;
  let text = `## patchplan: ${error && report.files.length === 0 ? 'failed' : summarise(report)}\n\n`;
  if (error)
    text += `**\`${error.code}\`**\n\n${fenced([...textLines(error.message), ...(error.notRestored ?? []).map((path) => `not restored: ${path}`)])}`;
  if (notes) text += fenced(notes.flatMap(wrapped));
  if (commits)
    text += `Committed ${commits.at(-1)}${commits.length > 1 ? `, the last of ${commits.length} commits` : ''}.\n\n`;
  if (removedPlans)
    text += `Removed from the inbox: ${removedPlans.slice(0, 50).map(code).join(', ')}${removedPlans.length > 50 ? ', …' : ''}\n\n`;
  if (check) text += `The check ${code(check.command)} ${check.passed ? 'passed' : 'failed'}.\n\n`;
  return check && !check.passed ? text + fenced(textLines(check.output).slice(-MOST_BLOCK_LINES)) : text;
}

export function renderMarkdown(report: Report, { maxBytes = Infinity, fullReport }: MarkdownOptions = {}): string {
  const top = heading(report);
  let room = maxBytes - Buffer.byteLength(top) - 2000 - 6 * (fullReport?.length ?? 0);
  let dropped = false;
  const fit = (pieces: readonly string[], share: number): string => {
    let [text, left] = ['', room * share];
    for (const piece of pieces) {
      const size = Buffer.byteLength(piece);
      if (size > left) dropped = true;
      else [text, left, room] = [text + piece, left - size, room - size];
    }
    return text;
  };
  const refusals = fit(report.files.flatMap(refusalBlocks), 0.5);
  const rejectedFirst = report.files.toSorted(
    (a, b) => Number(b.status === 'rejected') - Number(a.status === 'rejected'),
  );
  const table = fit(rejectedFirst.map(row), 0.6);
  const diffs = fit(report.files.flatMap(diffBlock), 1);
  return (
    top +
    (dropped
      ? `> This summary is cut to fit.${fullReport ? ` The full report is in ${code(fullReport)}.` : ''}\n\n`
      : '') +
    (table && `| Status | File | Detail |\n|---|---|---|\n${table}\n`) +
    (refusals && `### Refusals\n\n${refusals}`) +
    (diffs && `### Diffs\n\n${diffs}`)
  );
}
