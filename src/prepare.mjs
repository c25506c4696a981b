// npm runs this before it packs, and when it installs from git.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// A global install from git, which is how the pre-commit framework installs hooks, leaves out the build tools.
if (!existsSync('node_modules/esbuild'))
  execSync('npm ci --global=false --prefix . --include=dev --include=optional --ignore-scripts', { stdio: 'inherit' });
await import('./build.mjs');
