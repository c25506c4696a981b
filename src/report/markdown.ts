import { neutralise, plural } from '../text/strings.ts';
import { refusalsOf, remarksOn, summarise } from './report.ts';
import type { FileReport, Report } from './schema.ts';
import { readableDiff, textLines, titleOf } from './terminal.ts';

export interface MarkdownOptions {
  /** Cut the text to this size, keeping refusals before all else, and say so. */
  maxBytes?: number | undefined;
  /** Where the whole report is, for the notice of a cut. */
  fullReport?: string | undefined;
}

const MOST_BLOCK_LINES = 400;
const MOST_LINE_WIDTH = 1000;
/** Longer lists of diffs, and of files that need no attention, are folded. */
const MOST_OPEN_ROWS = 25;
/** For headings, the table's frame and the notice of a cut. */
const FRAME_BYTES = 500;

const shortened = (text: string): string =>
  neutralise(text.length > MOST_LINE_WIDTH ? `${text.slice(0, MOST_LINE_WIDTH)}…` : text);

/**
 * Foreign text within a line. Inside <code> GitHub makes no mentions or emoji, and entities keep Markdown from reading
 * the rest. Mail addresses are found after entities are decoded, so a tag splits them.
 */
export const code = (text: string): string =>
  `<code>${shortened(text).replace(
    /[!-,:-@[-`{-~]|(?<=www)\./gi,
    (char) => `&#${char.charCodeAt(0)};${char === '@' ? '<span></span>' : ''}`,
  )}</code>`;

/** Foreign text as a block, in a fence longer than any that it holds. GitHub counts a fence only up to 255. */
export function fenced(lines: readonly string[], language = 'text'): string {
  const kept = lines.slice(0, MOST_BLOCK_LINES).map((line) => shortened(line).replace(/(`{80})`+/g, '$1…'));
  if (lines.length > kept.length) kept.push(`… ${plural(lines.length - kept.length, 'more line')}`);
  const text = kept.join('\n');
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
  return `${fence}${language}\n${text}\n${fence}\n\n`;
}

/** Wraps a message, since a code block does not. */
const wrapped = (text: string): string[] => text.slice(0, MOST_LINE_WIDTH * 4).match(/\S.{0,99}(?=\s|$)|\S+/gs) ?? [];

/** A message that may quote foreign text, as a block. */
export const prose = (text: string): string => fenced(textLines(text).flatMap(wrapped));

/** Shares out a size limit among pieces of Markdown, each of which is kept whole or left out. */
export class Budget {
  private room: number;
  private isCut = false;
  private readonly where: string;

  constructor({ maxBytes = Infinity, fullReport }: MarkdownOptions) {
    this.where = fullReport ? ` The full report is in ${code(fullReport)}.` : '';
    this.room = maxBytes - FRAME_BYTES - Buffer.byteLength(this.where);
  }

  /** The pieces that fit in a share of the room that is left. */
  fit(pieces: readonly string[], share = 1): string {
    let [text, left] = ['', this.room * share];
    for (const piece of pieces) {
      const size = Buffer.byteLength(piece);
      if (size > left) this.isCut = true;
      else [text, left, this.room] = [text + piece, left - size, this.room - size];
    }
    return text;
  }

  get notice(): string {
    return this.isCut ? `> This summary is cut to fit.${this.where}\n\n` : '';
  }
}

const ICONS = { applied: '✅', unchanged: '➖', rejected: '❌', skipped: '⏭️' } as const;

const row = (file: FileReport): string =>
  `| ${ICONS[file.status]}&nbsp;${file.status} | ${code(titleOf(file))} | ${file.reason ? `\`${file.reason}\`` : remarksOn(file).join(', ')} |\n`;

const table = (rows: string): string => rows && `| Status | File | Detail |\n|---|---|---|\n${rows}\n`;

const folded = (title: string, body: string): string =>
  body && `<details><summary>${title}</summary>\n\n${body}</details>\n\n`;

/** A failed check is shown once, at the top, and not for each file. */
const refusalBlocks = (file: FileReport): string[] =>
  refusalsOf(file)
    .filter((refusal) => refusal.code !== 'check-failed')
    .map(({ code: reason, message, edit, line, lines, baseLines }) => {
      const place = `${edit ? `, edit ${edit}` : ''}${line ? `, at ${code(`${file.plan}:${line}`)}` : ''}`;
      const base = baseLines ? ['', 'In the base:', ...baseLines] : [];
      const now = lines?.length ? ['', ...(baseLines ? ['Now:'] : []), ...lines] : [];
      return `**\`${reason}\`** in ${code(file.path)}${place}\n\n${fenced([...wrapped(message ?? ''), ...base, ...now])}`;
    });

const noteBlocks = ({ path, edits }: FileReport): string[] =>
  edits.flatMap(({ note }, at) => (note ? `${code(path)}, edit ${at + 1}\n\n${prose(note)}` : []));

function diffBlock(file: FileReport): string[] {
  const lines = readableDiff(file.diff ?? '');
  if (lines.length === 0) return [];
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return [folded(`${code(titleOf(file))} +${count('+')} −${count('-')}`, fenced(lines, 'diff'))];
}

/** What concerns the run as a whole. */
function overview({ error, check, commits, notes, removedPlans }: Report): string[] {
  const pieces: string[] = [];
  if (error) {
    const kept = (error.notRestored ?? []).map((path) => `\nnot restored: ${path}`).join('');
    pieces.push(`**\`${error.code}\`**\n\n`, prose(error.message + kept));
  }
  if (notes) pieces.push(prose(notes.join('\n')));
  if (commits)
    pieces.push(
      `Committed ${commits.at(-1)}${commits.length > 1 ? `, the last of ${commits.length} commits` : ''}.\n\n`,
    );
  if (removedPlans)
    pieces.push(
      `Removed from the inbox: ${removedPlans.slice(0, 50).map(code).join(', ')}${removedPlans.length > 50 ? ', …' : ''}\n\n`,
    );
  if (check)
    pieces.push(
      `The check ${code(check.command)} ${check.passed ? 'passed' : 'failed, so the run is rolled back'}.\n\n`,
    );
  if (check && !check.passed && check.output.trim())
    pieces.push(fenced(textLines(check.output.replace(/\x1b\[[\d;]*m/g, '')).slice(-MOST_BLOCK_LINES)));
  return pieces;
}

export function renderMarkdown(report: Report, options: MarkdownOptions = {}): string {
  const { files, error } = report;
  const budget = new Budget(options);
  const top = budget.fit(overview(report), 0.5);
  const refusals = budget.fit(files.flatMap(refusalBlocks), 0.5);
  const needsAttention = ({ status, reason }: FileReport): boolean =>
    status === 'rejected' && reason !== 'check-failed';
  const others = files.filter((file) => !needsAttention(file));
  const rejectedRows = budget.fit(files.filter(needsAttention).map(row), 0.5);
  const otherRows = budget.fit(others.map(row), 0.5);
  const notes = budget.fit(files.flatMap(noteBlocks), 0.25);
  const diffBlocks = files.flatMap(diffBlock);
  const diffs = budget.fit(diffBlocks);
  return [
    `## patchplan: ${error && files.length === 0 ? 'failed' : summarise(report)}\n\n`,
    budget.notice,
    top,
    others.length > MOST_OPEN_ROWS
      ? table(rejectedRows) + folded(plural(others.length, rejectedRows ? 'other file' : 'file'), table(otherRows))
      : table(rejectedRows + otherRows),
    refusals && `### Refusals\n\n${refusals}`,
    notes && `### Notes\n\n${notes}`,
    diffs &&
      `### Diffs\n\n${diffBlocks.length > MOST_OPEN_ROWS ? folded(plural(diffBlocks.length, 'file'), diffs) : diffs}`,
  ].join('');
}
