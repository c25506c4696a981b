import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, tempFolder } from '../support/sandbox.ts';

/** A copy of the command as a package brings it: with no compiled code. */
function installed() {
  const folder = tempFolder();
  cpSync(dirname(BIN), folder, { recursive: true, filter: (name) => !name.includes('.cache') });
  const { NODE_OPTIONS: _, ...env } = process.env;
  return {
    folder,
    help: (...flags) =>
      spawnSync(process.execPath, [...flags, join(folder, 'patchplan.cjs'), '--help'], { env, encoding: 'utf8' })
        .stdout,
    caches: () => readdirSync(folder).filter((name) => name.includes('.cache')),
  };
}

test('the first run leaves compiled code, unless Node is given flags', () => {
  const { help, caches } = installed();
  const usage = help('--stack-size=900');
  expect([usage, caches()]).toEqual([expect.stringContaining('Usage: patchplan'), []]);
  expect([help(), caches()]).toEqual([usage, [expect.stringMatching(/^main\.js-.*\.cache$/)]]);
  expect([help(), help('--stack-size=900'), caches().length]).toEqual([usage, usage, 1]);
});

test('compiled code that is empty is passed over', () => {
  const { folder, help, caches } = installed();
  const usage = help();
  truncateSync(join(folder, caches()[0]));
  expect(help()).toBe(usage);
});

test("a new release of the same length does not run the old one's code", () => {
  const { folder, help } = installed();
  help();
  const file = join(folder, 'main.js');
  const source = readFileSync(file, 'latin1').replace('Usage: patchplan COMMAND', 'USAGE: patchplan COMMAND');
  writeFileSync(file, source.replace(/.$/, 'x'), 'latin1');
  expect(help()).toContain('USAGE');
});
