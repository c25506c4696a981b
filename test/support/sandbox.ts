import { execFileSync, spawn, spawnSync } from 'node:child_process';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { lineAnchor } from '../../src/anchors/index.ts';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = join(PROJECT, 'dist/bin/patchplan.cjs');
export const isWindows = process.platform === 'win32';

/** The anchor of a 1-based line of a text. */
export const anchorOf = (text: string, line: number) => lineAnchor(line, text.split('\n')[line - 1]);

/** A folder that is removed when the test ends. */
export function tempFolder() {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'patchplan-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** A folder, with the built command and git at hand. */
export class Sandbox {
  root: string;
  private plans = 0;

  constructor(root = join(tempFolder(), 'tree')) {
    this.root = root;
    mkdirSync(root, { recursive: true });
  }

  path(name: string) {
    return join(this.root, name);
  }

  write(files: Record<string, string | Uint8Array>) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), content);
    }
    return this;
  }

  read(name: string) {
    return readFileSync(this.path(name), 'utf8');
  }

  has(name: string) {
    return existsSync(this.path(name));
  }

  /** Every file outside .git, with its text. */
  files() {
    const names = readdirSync(this.root, { recursive: true }).map((name) => String(name).replaceAll('\\', '/'));
    const plain = names.filter((name) => !/(^|\/)\.git(\/|$)/.test(name) && lstatSync(this.path(name)).isFile());
    return Object.fromEntries(plain.sort().map((name) => [name, this.read(name)]));
  }

  git(...args: string[]) {
    return execFileSync('git', args, { cwd: this.root, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 28 }).trimEnd();
  }

  /** Writes files and commits everything. Returns the commit. */
  commit(files = {}, message = 'Snapshot') {
    this.write(files);
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', message);
    return this.git('rev-parse', 'HEAD');
  }

  /** Saves a plan beside the tree: data as JSON, and text as it is. Returns its path. */
  plan(plan: object | string, extension = typeof plan === 'string' ? 'txt' : 'json') {
    const file = `${this.root}-plan-${++this.plans}.${extension}`;
    writeFileSync(file, typeof plan === 'string' ? plan : JSON.stringify(plan, null, 2));
    return file;
  }

  /** Runs the command to its end. */
  run(args: string[], { cwd = '.', env = {}, input = '' as string | Buffer } = {}) {
    const options = { cwd: this.path(cwd), env: { ...process.env, ...env }, input, maxBuffer: 2 ** 28 };
    const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...args], { ...options, encoding: 'utf8' });
    return { status, stdout, stderr };
  }

  /** Starts the command. `done` gives its status, the signal that ended it, and its output. */
  start(args: string[], { env = {} } = {}) {
    const child = spawn(process.execPath, [BIN, ...args], { cwd: this.root, env: { ...process.env, ...env } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    const done = new Promise((resolve) =>
      child.on('close', (status, signal) => resolve({ status, signal, ...output })),
    );
    return { child, done };
  }

  /** Applies a plan, and returns the exit status with the JSON report and its first file. */
  apply(plan: object | string, ...flags: string[]) {
    const { status, stdout, stderr } = this.run(['apply', this.plan(plan), '--json', ...flags]);
    const report = JSON.parse(stdout);
    return { status, stderr, report, file: report.files[0] };
  }
}

/** A new repository, with one commit if files are given. */
export function repo(files?: Record<string, string | Uint8Array>, ...initFlags: string[]) {
  const sandbox = new Sandbox();
  sandbox.git('init', '-q', '-b', 'main', ...initFlags);
  if (files) sandbox.commit(files);
  return sandbox;
}
