import { spawn } from 'node:child_process';
import { Fault } from '../model/errors.ts';

export interface ShellOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv | undefined;
  input?: string | undefined;
  signal?: AbortSignal | undefined;
  /** How much to keep, in characters, of the end of each output. */
  keep?: number | undefined;
}

export interface ShellResult {
  /** Null where a signal ended the command. */
  status: number | null;
  stdout: string;
  /** Both streams, as they came. */
  output: string;
}

/** How long to wait for the rest of the output, should something that the command started hold its pipes open. */
const DRAIN_MS = 200;

/** Runs a command that the user gave. Aborting kills it, and all that it started. */
export function runShell(
  command: string,
  { cwd, env, input, signal, keep = 2 ** 16 }: ShellOptions,
): Promise<ShellResult> {
  return new Promise((resolve, reject) => {
    const windows = process.platform === 'win32';
    const child = spawn(command, {
      cwd,
      env: { ...process.env, ...env },
      shell: true,
      detached: !windows,
      windowsHide: true,
    });
    let [stdout, output] = ['', ''];
    const add = (text: string, chunk: string): string => (text.length > 2 * keep ? text.slice(-keep) : text) + chunk;
    const kill = (): void => {
      if (child.pid === undefined) return;
      try {
        if (windows) spawn('taskkill', ['/pid', String(child.pid), '/t', '/f']).on('error', () => child.kill());
        else process.kill(-child.pid, 'SIGKILL');
      } catch {
        // It has just ended by itself.
      }
    };
    if (signal?.aborted) kill();
    signal?.addEventListener('abort', kill);
    child.stdin.on('error', () => {}).end(input);
    child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
      [stdout, output] = [add(stdout, chunk), add(output, chunk)];
    });
    child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
      output = add(output, chunk);
    });
    child.on('error', (error) => reject(new Fault('io', `The command could not be run: ${error.message}`)));
    child.on('exit', () =>
      setTimeout(() => [child.stdout, child.stderr].map((stream) => stream.destroy()), DRAIN_MS).unref(),
    );
    child.on('close', (status) => {
      signal?.removeEventListener('abort', kill);
      resolve({ status, stdout: stdout.slice(-keep), output: output.slice(-keep) });
    });
  });
}
