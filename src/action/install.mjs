// Builds the Action from its source, in a folder of its own: with `uses: ./` the source is the user's checkout.
// Plain JavaScript with no dependencies, since nothing is installed yet.
import { execFileSync, execSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const BUILD_NEEDS = ['esbuild', '@actions/core'];
const source = fileURLToPath(new URL('../..', import.meta.url));

function fail(message) {
  console.log(`::error title=patchplan::${message}`);
  process.exit(1);
}

if (Number.parseInt(process.versions.node, 10) < 20)
  fail(`The Action needs Node 20 or later on PATH, and found ${process.version}. Run actions/setup-node before it.`);

const home = mkdtempSync(join(process.env.RUNNER_TEMP, 'patchplan-'));
for (const name of ['src', 'package-lock.json', 'tsconfig.json'])
  cpSync(join(source, name), join(home, name), { recursive: true });
const manifest = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8'));
manifest.devDependencies = Object.fromEntries(BUILD_NEEDS.map((name) => [name, manifest.devDependencies[name]]));
writeFileSync(join(home, 'package.json'), JSON.stringify(manifest));

// The job's registry is used, but not its cache, which it may save; nor do its settings choose what is installed.
const cache = process.env.npm_config_cache || process.env.NPM_CONFIG_CACHE || join(home, '..', 'patchplan-npm');
const options = { cwd: home, stdio: 'inherit', env: { ...process.env, npm_config_cache: cache } };
const flags = '--ignore-scripts --include=dev --include=optional --engine-strict=false --prefer-offline';
try {
  execSync(`npm ci ${flags} --no-audit --no-fund --no-update-notifier --loglevel=error`, options);
  execFileSync(process.execPath, ['src/build.mjs', '--action'], options);
} catch {
  fail('The Action could not build itself. It needs npm and an npm registry; the log above has the cause.');
}
appendFileSync(process.env.GITHUB_OUTPUT, `home=${home}\n`);
