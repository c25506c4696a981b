import { Fault, interrupted } from '../model/errors.ts';
import { inMib, LIMITS } from '../model/limits.ts';
import { plural } from '../text/strings.ts';
import { runShell } from '../write/shell.ts';
import type { Model } from './rounds.ts';

const LONGEST_REPLY = LIMITS.yamlBytes;
/** A longer delay overflows the timer, which then fires at once. */
const LONGEST_DELAY = 2 ** 31 - 1;

/** Runs work under a signal that aborts with the given one, or when time is up. */
export async function withDeadline<T>(
  seconds: number,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<{ result: T; timedOut: boolean }> {
  if (signal?.aborted) throw interrupted();
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const timer = setTimeout(abort, Math.min(seconds * 1000, LONGEST_DELAY));
  signal?.addEventListener('abort', abort);
  try {
    const result = await work(controller.signal);
    return { result, timedOut: controller.signal.aborted && !signal?.aborted };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}

export const tookTooLong = (what: string, seconds: number): string =>
  `The ${what} did not end within ${plural(seconds, 'second')} (--timeout), so it was stopped.`;

/** A model behind a command that reads a prompt on its standard input, and prints a reply. */
export const commandModel =
  (command: string, cwd: string, seconds: number): Model =>
  async (prompt, { purpose, signal }) => {
    const { result, timedOut } = await withDeadline(seconds, signal, (limited) =>
      runShell(command, {
        cwd,
        env: { PATCHPLAN_PURPOSE: purpose },
        input: prompt,
        signal: limited,
        keep: LONGEST_REPLY,
      }),
    );
    const { status, stdout, output } = result;
    if (signal?.aborted) throw interrupted();
    if (timedOut) throw new Fault('io', tookTooLong('model command', seconds));
    if (status !== 0) {
      const end = status === null ? 'was killed' : `failed with status ${status}`;
      throw new Fault('io', `The model command ${end}.\n${output.slice(-2000)}`.trimEnd());
    }
    // Only the end of a longer output is kept, and that might read as a plan.
    if (stdout.length >= LONGEST_REPLY) throw new Fault('io', `The model's reply is over ${inMib(LONGEST_REPLY)}.`);
    if (stdout.includes('\ufffd') && !prompt.includes('\ufffd'))
      throw new Fault('io', "The model's reply is not UTF-8 text. Have the model command print UTF-8.");
    return stdout;
  };
