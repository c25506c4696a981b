import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Builds the command, and keeps every test away from the user's own git settings and state folder. */
export default function setup() {
  execFileSync(process.execPath, ['src/build.mjs'], { stdio: 'inherit' });
  const home = mkdtempSync(join(tmpdir(), 'patchplan-home-'));
  const config = join(home, 'gitconfig');
  writeFileSync(config, '[user]\nname = Test\nemail = test@example.com\n[gc]\nauto = 0\n[maintenance]\nauto = false\n');
  for (const name of Object.keys(process.env)) {
    if (/^(GIT_|GITHUB_|PATCHPLAN_|(NO|FORCE)_COLOR$|NODE_EXTRA_CA_CERTS$)/.test(name)) delete process.env[name];
  }
  Object.assign(process.env, {
    GIT_CONFIG_GLOBAL: config,
    GIT_CONFIG_NOSYSTEM: '1',
    XDG_STATE_HOME: home,
    XDG_CONFIG_HOME: home,
  });
  return () => rmSync(home, { recursive: true, force: true });
}
