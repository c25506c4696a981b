// Applies the README's example to a copy of its files, so that the checkout stays clean.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const fromProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'patchplan-example-'));
const cwd = join(folder, 'tree');
cpSync(fromProject('fixtures/example/before'), cwd, { recursive: true });
cpSync(fromProject('fixtures/example/plan.yaml'), join(cwd, 'plan.yaml'));
console.log('$ patchplan apply plan.yaml');
const options = { cwd, stdio: 'inherit', env: { ...process.env, XDG_STATE_HOME: folder } };
const { status } = spawnSync(process.execPath, [fromProject('dist/bin/patchplan.cjs'), 'apply', 'plan.yaml'], options);
rmSync(folder, { recursive: true, force: true });
// The example is meant to have one file rejected.
process.exitCode = status === 1 ? 0 : 1;
