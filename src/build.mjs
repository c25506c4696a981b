// Builds dist/: the library, the Action, and the command as one bundle whose larger libraries load on first use.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** The functions that the source uses from each library that most runs do without. esbuild fails if one is missing here. */
const LAZY = {
  yaml: ['isAlias', 'isMap', 'isScalar', 'isSeq', 'Composer', 'Lexer', 'Parser'],
  'isomorphic-git': ['expandOid', 'init', 'listRefs', 'readObject', 'resolveRef', 'writeObject', 'writeRef'],
  diff: ['diffArrays'],
  picomatch: ['default'],
  'jsonc-parser': ['printParseErrorCode', 'visit'],
  'fastest-levenshtein': ['closest', 'distance'],
  '@valibot/to-json-schema': ['toJsonSchema'],
  'node:zlib': ['deflateSync', 'inflateSync'],
};

const chunkOf = (name) => (name.startsWith('node:') ? name : `./${name.replace(/\W+/g, '-').replace(/^-/, '')}`);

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
  // These builds can be shaken of unused code. yaml's other one also consults the environment for every token.
  alias: { yaml: './node_modules/yaml/browser/index.js', 'isomorphic-git': './node_modules/isomorphic-git/index.js' },
  // Some libraries pass this to createRequire, which takes a path as well.
  define: { 'import.meta.url': '__filename' },
  metafile: true,
  logLevel: 'warning',
};

rmSync('dist', { recursive: true, force: true });
await build({ ...common, entryPoints: ['src/action/main.ts'], outfile: 'dist/action.cjs' });
// In a user's job nothing else is needed, and TypeScript is not installed.
if (process.argv.includes('--action')) process.exit();

const require = createRequire(import.meta.url);

// The command's own loader compiles the bundles, so that a fresh build need not on first use.
await build({ ...common, entryPoints: ['src/cli/compiled.ts'], outfile: 'dist/compiled.cjs' });
const { compiled, DIGEST_LENGTH } = require('../dist/compiled.cjs');
rmSync('dist/compiled.cjs');

/** Builds a bundle as `src/cli/start.ts` loads it: one function, in a file beside V8's code for it. */
async function buildCompiled(name, options) {
  const { outputFiles, metafile } = await build({
    ...common,
    banner: { js: '(function (require, module, __dirname) { "use strict";' },
    footer: { js: '})' },
    write: false,
    ...options,
  });
  // Pure ASCII is the quickest to load, and esbuild leaves other characters in regular expressions.
  const source = outputFiles[0].text.replace(
    /[^\0-\x7f]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  const file = join('dist/bin', `${name}.js`);
  writeFileSync(file, `${source}//${createHash('sha1').update(source).digest('hex').slice(0, DIGEST_LENGTH)}`);
  compiled(file);
  return metafile;
}

await build({
  ...common,
  entryPoints: ['src/cli/start.ts'],
  outfile: 'dist/bin/patchplan.cjs',
  banner: { js: '#!/usr/bin/env node' },
});
chmodSync('dist/bin/patchplan.cjs', 0o755);
const metafiles = await Promise.all([
  buildCompiled('main', { entryPoints: ['src/cli/main.ts'], plugins: [lazy] }),
  ...Object.entries(LAZY)
    .filter(([name]) => !name.startsWith('node:'))
    .map(([name, functions]) =>
      buildCompiled(chunkOf(name), {
        stdin: { contents: `export { ${functions.join(', ')} } from '${name}';`, resolveDir: '.' },
        minifyWhitespace: true,
      }),
    ),
]);

// Bundled code travels with its licences.
const packages = metafiles.flatMap((metafile) =>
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

// Node takes longer to load a hundred small modules than to run them. The library's dependencies stay its own.
await build({
  bundle: true,
  splitting: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  packages: 'external',
  entryPoints: Object.values(require('../package.json').exports)
    .filter((file) => file.endsWith('.js'))
    .map((file) => file.replace('dist/lib', 'src').replace(/js$/, 'ts')),
  outdir: 'dist/lib',
  logLevel: 'warning',
});
const typescript = dirname(require.resolve('typescript/package.json'));
execFileSync(process.execPath, [join(typescript, 'bin/tsc'), '--noCheck', '--emitDeclarationOnly'], {
  stdio: 'inherit',
});
