import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { cannotRunGit, gitFailed, spawnGit, tryGit } from './run.ts';

export interface GitObject {
  id: string;
  bytes: Buffer;
}

interface Request {
  name: string;
  resolve: (object: GitObject | undefined) => void;
  reject: (error: Error) => void;
}

/** Reads any number of objects through one git process, which starts on first use. */
export class ObjectReader {
  private readonly root: string;
  private child: ChildProcessWithoutNullStreams | undefined;
  private readonly waiting: Request[] = [];
  /** Objects that were asked for before they were needed. */
  private expected = new Map<string, Promise<GitObject | undefined>>();
  private chunks: Buffer[] = [];
  private size = 0;
  /** The header of the object that is arriving. */
  private arriving: { id: string; size: number } | undefined;

  constructor(root: string) {
    this.root = root;
  }

  /** The object that a name such as `9daeafb^{blob}` denotes; undefined if it is missing or ambiguous. */
  read(name: string): Promise<GitObject | undefined> {
    return this.expected.get(name) ?? new Promise((resolve, reject) => this.send({ name, resolve, reject }));
  }

  /** Asks in one go for objects that may soon be read, and forgets those asked for before. */
  expect(names: readonly string[]): void {
    this.expected = new Map();
    if (names.length === 0) return;
    this.child ??= this.start();
    this.child.stdin.cork();
    for (const name of names) {
      this.expected.set(name, this.read(name));
      // A failure is for whoever reads the object.
      this.expected.get(name)!.catch(() => {});
    }
    this.child.stdin.uncork();
  }

  close(): void {
    // Nobody waits for what was only expected, and it must not start git again.
    this.waiting.length = 0;
    this.child?.stdin.end();
  }

  private send(request: Request): void {
    this.waiting.push(request);
    this.child ??= this.start();
    this.child.stdin.write(`${request.name}\n`);
  }

  private start(): ChildProcessWithoutNullStreams {
    const child = spawnGit(this.root, ['cat-file', '--batch'], { GIT_TERMINAL_PROMPT: '0' });
    child.stderr.resume();
    child.stdout.on('data', (chunk: Buffer) => {
      this.chunks.push(chunk);
      this.size += chunk.length;
      this.deliver();
    });
    child.on('error', (error) => {
      for (const { reject } of this.waiting.splice(0)) reject(cannotRunGit(error));
    });
    // git dies when a partial clone cannot fetch an object, which then counts as missing. The rest are asked again.
    child.on('close', () => {
      [this.child, this.arriving, this.chunks, this.size] = [undefined, undefined, [], 0];
      const [fatal, ...rest] = this.waiting.splice(0);
      fatal?.resolve(undefined);
      for (const request of rest) this.send(request);
    });
    return child;
  }

  private deliver(): void {
    while (this.size > (this.arriving?.size ?? 0)) {
      const data = this.chunks.length === 1 ? this.chunks[0]! : Buffer.concat(this.chunks);
      const end = this.arriving?.size ?? data.indexOf(10);
      this.chunks = end + 1 < data.length ? [data.subarray(end + 1)] : [];
      this.size -= end + 1;
      if (end < 0) return;
      const header = this.arriving ? null : /^([\da-f]+) \w+ (\d+)$/.exec(data.toString('latin1', 0, end));
      if (!header)
        this.waiting.shift()?.resolve(this.arriving && { id: this.arriving.id, bytes: data.subarray(0, end) });
      this.arriving = header ? { id: header[1]!, size: Number(header[2]) } : undefined;
    }
  }
}

/** A blob as a checkout would write it. `--batch` misreports the size of filtered content, hence a process of its own. */
export async function readFiltered(root: string, id: string, path: string): Promise<Buffer> {
  const args = ['cat-file', '--filters', `--path=${path}`, id];
  const result = await tryGit(root, args);
  if (result.status !== 0) throw gitFailed(args, result);
  return result.stdout;
}
