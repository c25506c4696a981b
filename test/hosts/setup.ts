import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const run = (cwd: string, program: string, args: string[], env = {}) =>
  execFileSync(program, args, { cwd, env: { ...process.env, ...env }, encoding: 'utf8', stdio: 'pipe' });

/** Lays out what the tests share under $HOSTS: the project as a plain checkout, its tarball, and the hook managers. */
export default function setup() {
  const folders = process.env.PATH.split(':');
  const missing = ['act', 'actionlint', 'pre-commit', 'cmark-gfm', 'unshare', 'ip'].filter(
    (program) => !folders.some((folder) => existsSync(join(folder, program))),
  );
  if (missing.length > 0) throw new Error(`These tests need ${missing.join(', ')} on PATH. .ci/run installs them.`);

  const hosts = mkdtempSync(join(tmpdir(), 'patchplan-hosts-'));
  const source = join(hosts, 'source');
  const files = run('.', 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']).split('\0');
  for (const file of files.filter(existsSync)) cpSync(file, join(source, file), { verbatimSymlinks: true });
  for (const args of ['init -q -b main', 'add -A', 'commit -qm Source', 'tag v0.1.0'])
    run(source, 'git', args.split(' '));

  const packing = join(hosts, 'packing');
  run(hosts, 'git', ['clone', '-q', source, packing]);
  run(packing, 'npm', ['pack']);
  const tarball = readdirSync(packing).find((name) => name.endsWith('.tgz'));
  renameSync(join(packing, tarball), join(hosts, 'patchplan.tgz'));

  // act runs with no network, so one build of the Action fills a cache for it.
  mkdirSync(join(hosts, 'temp'));
  const runner = { RUNNER_TEMP: join(hosts, 'temp'), GITHUB_OUTPUT: '/dev/null', npm_config_cache: join(hosts, 'npm') };
  run(source, process.execPath, ['src/action/install.mjs'], runner);

  const managers = join(hosts, 'managers');
  cpSync('test/hosts/managers', managers, { recursive: true });
  run(managers, 'npm', ['ci', '--ignore-scripts']);
  run(managers, 'npm', ['install', '--ignore-scripts', join(hosts, 'patchplan.tgz')]);

  process.env.HOSTS = hosts;
  return () => rmSync(hosts, { recursive: true, force: true });
}
