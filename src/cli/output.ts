import { fstatSync, statSync, writeSync } from 'node:fs';
import { errorCode } from '../model/errors.ts';
import { exitStatus } from '../report/report.ts';
import type { Report } from '../report/schema.ts';
import { renderError, terminalPieces } from '../report/terminal.ts';

/** Writes without `process.stdout`, whose set-up is a good part of a small run. */
function write(descriptor: 1 | 2, text: string): void {
  // A Windows console needs the stream's conversion from UTF-8.
  if (process.platform === 'win32')
    return void (descriptor === 1 ? process.stdout : process.stderr).on('error', () => {}).write(text);
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      // A reader that has gone, as `head` does, wants no more.
      if (
        errorCode(error) === 'EPIPE' ||
        errorCode(error) === 'EBADF' ||
        (descriptor === 2 && errorCode(error) !== 'EAGAIN')
      )
        return;
      if (errorCode(error) !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

export const print = (text: string): void => write(1, text);

export function printPieces(pieces: Iterable<string>): void {
  let text = '';
  for (const piece of pieces) {
    text += piece;
    if (text.length < 2 ** 14) continue;
    print(text);
    text = '';
  }
  print(text);
}

export const printError = (text: string): void => write(2, text);

function isTerminal(descriptor: 1 | 2): boolean {
  const stats = fstatSync(descriptor);
  // A terminal has a device number of its own, so most other outputs are ruled out without loading the stream.
  if (process.platform !== 'win32' && (!stats.isCharacterDevice() || stats.rdev === statSync('/dev/null').rdev))
    return false;
  return Boolean((descriptor === 1 ? process.stdout : process.stderr).isTTY) && process.env.TERM !== 'dumb';
}

export function usesColour(descriptor: 1 | 2): boolean {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  return !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : isTerminal(descriptor));
}

/** JSON leaves C1 controls raw, and a terminal may act on them. */
export const toJson = (value: unknown, indent = 2): string =>
  `${JSON.stringify(value, null, indent).replace(/[\x7f-\x9f]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`)}\n`;

/** JSON with a line for each file, so that a large result need never be a single string. */
export function* jsonPieces({ files, ...rest }: { files: readonly object[] }): Generator<string> {
  yield toJson({ ...rest, files: [] }).replace(/\]\n\}\n$/, '');
  for (const [at, file] of files.entries()) yield `${at > 0 ? ',' : ''}\n    ${toJson(file, 0).trimEnd()}`;
  yield '\n  ]\n}\n';
}

/** Prints a report, and returns the exit status that goes with it. */
export function printReport(
  report: Report,
  { json, diffs }: { json?: boolean | undefined; diffs?: boolean | undefined } = {},
): number {
  printPieces(json ? jsonPieces(report) : terminalPieces(report, { colour: usesColour(1), diffs }));
  if (report.error) printError(renderError(report, { colour: usesColour(2) }));
  return exitStatus(report);
}

/** Runs some work that can be interrupted, with a count on the terminal if it takes long. A second signal ends the process. */
export async function interruptibly<T>(
  work: (hooks: {
    signal: AbortSignal;
    onCheck: () => void;
    onWait: (pid: number) => void;
    onProgress: (done: number, total: number) => void;
  }) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  let [next, shown] = [Date.now() + 500, false];
  const onProgress = (done: number, total: number): void => {
    if (Date.now() < next) return;
    shown ||= isTerminal(2);
    next = shown ? Date.now() + 100 : Infinity;
    if (shown) printError(`\r${done} of ${total} files`);
  };
  const onCheck = (): void => {
    shown ||= isTerminal(2);
    if (shown) printError('\r\x1b[Krunning the check');
  };
  for (const signal of signals) process.once(signal, abort);
  try {
    return await work({
      signal: controller.signal,
      onProgress,
      onCheck,
      onWait: (pid) => printError(`patchplan: waiting for another run (process ${pid})\n`),
    });
  } finally {
    for (const signal of signals) process.off(signal, abort);
    if (shown) printError('\r\x1b[K');
  }
}
