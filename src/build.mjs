// Builds dist/: the library through tsc, the Action, and the command as one bundle whose larger libraries load on first use.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** The functions that the source uses from each library that most runs do without. esbuild fails if one is missing here. */
const LAZY = {
  yaml: ['isAlias', 'isMap', 'isScalar', 'isSeq', 'Composer', 'Lexer', 'Parser'],
  'isomorphic-git': ['expandOid', 'init', 'listRefs', 'readBlob', 'resolveRef', 'writeObject', 'writeRef'],
  diff: ['diffArrays'],
  picomatch: ['default'],
  'jsonc-parser': ['printParseErrorCode', 'visit'],
  'fastest-levenshtein': ['closest', 'distance'],
  '@valibot/to-json-schema': ['toJsonSchema'],
  'node:zlib': ['deflateSync'],
};

const chunkOf = (name) => (name.startsWith('node:') ? name : `./${name.replace(/\W+/g, '-').replace(/^-/, '')}.cjs`);

const lazy = {
  name: 'lazy',
  setup(bundle) {
    bundle.onResolve({ filter: /.*/, namespace: 'lazy' }, ({ path }) => ({ path, external: true }));
    bundle.onResolve({ filter: /^[^.]/ }, ({ path }) => (path in LAZY ? { path, namespace: 'lazy' } : undefined));
    bundle.onLoad({ filter: /.*/, namespace: 'lazy' }, ({ path }) => ({
      contents: [
        'let library;',
        ...LAZY[path].map(
          (name) => `function _${name}(...args) {
              library ??= require('${chunkOf(path)}');
              return new.target ? new library.${name}(...args) : library.${name}(...args);
            }
            export { _${name} as ${name} };`,
        ),
      ].join('\n'),
    }));
  },
};

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  mainFields: ['module', 'main'],
  // Some libraries pass this to createRequire, which takes a path as well.
  define: { 'import.meta.url': '__filename' },
  metafile: true,
  logLevel: 'warning',
};

rmSync('dist', { recursive: true, force: true });
await build({ ...common, entryPoints: ['src/action/main.ts'], outfile: 'dist/action.cjs' });
// In a user's job nothing else is needed, and TypeScript is not installed.
if (process.argv.includes('--action')) process.exit();

const results = await Promise.all([
  build({
    ...common,
    entryPoints: ['src/cli/start.ts'],
    outfile: 'dist/bin/patchplan.cjs',
    banner: { js: '#!/usr/bin/env node' },
  }),
  build({
    ...common,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/bin/main.js',
    banner: { js: '(function (require, __dirname) { "use strict";' },
    footer: { js: '})' },
    plugins: [lazy],
  }),
  ...Object.entries(LAZY)
    .filter(([name]) => !name.startsWith('node:'))
    .map(([name, functions]) =>
      build({
        ...common,
        stdin: { contents: `export { ${functions.join(', ')} } from '${name}';`, resolveDir: '.' },
        outfile: join('dist/bin', chunkOf(name)),
        minifyWhitespace: true,
      }),
    ),
]);
chmodSync('dist/bin/patchplan.cjs', 0o755);

// Pure ASCII is the quickest to load, and esbuild leaves other characters in regular expressions.
const source = readFileSync('dist/bin/main.js', 'utf8').replace(
  /[^\0-\x7f]/g,
  (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
);
writeFileSync('dist/bin/main.js', source);
// V8 would otherwise compile each function only when it is first called. A cache must be made under the flags that will read it.
setFlagsFromString('--no-lazy');
const script = new Script(source);
setFlagsFromString('--lazy');
writeFileSync(`dist/bin/main-${process.version}-${process.platform}-${process.arch}.cache`, script.createCachedData());

// Bundled code travels with its licences.
const packages = results.flatMap(({ metafile }) =>
  Object.keys(metafile.inputs).flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []),
);
const notices = [...new Set(packages)]
  .filter(existsSync)
  .sort()
  .map((folder) => {
    const { name, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8') : ''}`;
  });
writeFileSync('dist/bin/LICENSES.txt', notices.join(`\n${'-'.repeat(80)}\n\n`));

const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
execFileSync(process.execPath, [join(typescript, 'bin/tsc'), '--noCheck'], { stdio: 'inherit' });
