// Every interface at one size and at ten times that, to show that time and memory grow no faster than the job.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { anchor, blobId } from './cases.mjs';
import { CACHE, commitFiles, git, initRepo, toText } from './corpus.mjs';
import { codexHunks, codexPatch, unifiedDiff } from './formats.mjs';
import { DIST, median, NODE, PATCHPLAN, printHeader, printRow, reset, save, sh } from './tools.mjs';
import { bigFile, editedFile, entriesOf, manyFiles, searchEdit } from './workloads.mjs';

const plan = (entries) => save('scaling.json', JSON.stringify({ files: entries }));
const apply = (file, flags = '') => ({ script: `${PATCHPLAN} apply ${file} ${flags}` });
const withBase = (files) => entriesOf(files).map((entry, i) => ({ ...entry, base: blobId(toText(files[i].lines)) }));
const shifted = ({ lines }) => ['// one', '// two', ...lines];
const refused = (files) =>
  entriesOf(
    files,
    searchEdit((line) => `${line} nowhere`),
  );
const asBlocks = (files) =>
  entriesOf(files, searchEdit())
    .flatMap(({ path, edits }) =>
      edits.map(({ search, replace }) => `${path}\n<<<<<<< SEARCH\n${search}=======\n${replace}>>>>>>> REPLACE\n`),
    )
    .join('');
const asRho = async ([{ lines, hunks }]) => {
  const { computeLineHash } = await import(join(DIST, 'lib/library/rho.js'));
  return hunks
    .map(({ start, lines: [text] }) => `<<<<SET ${start + 1}:${computeLineHash(lines[start])}\n${text}\nSET<<<<\n`)
    .join('');
};

/** Each job gives the script to time, and perhaps one to run first, each file's text today, and the status to expect. */
const SHAPES = {
  '500 files': {
    make: (corpus, scale) => manyFiles(corpus, 500 * scale),
    jobs: {
      'JSON plan': (files) => apply(plan(entriesOf(files))),
      'YAML plan': (files) =>
        apply(save('scaling.yaml', stringify({ files: entriesOf(files) }, { blockQuote: false, lineWidth: 0 }))),
      'unified diff': (files) =>
        apply(save('scaling.diff', files.map(({ path, lines, hunks }) => unifiedDiff(path, lines, hunks)).join(''))),
      'Codex envelope': (files) => ({
        ...apply(
          save('scaling.patch', codexPatch(files.map(({ path, lines, hunks }) => [path, codexHunks(lines, hunks)]))),
        ),
        status: 1,
      }),
      '`--json`, with diffs': (files) => apply(plan(entriesOf(files)), '--json'),
      'stale, base named': (files) => ({ ...apply(plan(withBase(files))), today: shifted }),
      'stale, base inferred': (files) => ({ ...apply(plan(entriesOf(files))), today: shifted, status: 1 }),
      'every edit refused': (files) => ({ ...apply(plan(refused(files))), status: 1 }),
      'second run': (files) => ({ ...apply(plan(entriesOf(files))), first: apply(plan(entriesOf(files))).script }),
      'uncommitted files': (files) => ({
        ...apply(plan(entriesOf(files))),
        first: "git ls-files -z | xargs -0 sed -i '$s/$/ draft/'",
      }),
      '`undo`': (files) => ({ first: apply(plan(entriesOf(files))).script, script: `${PATCHPLAN} undo` }),
      '`replay`': (files) => ({
        first: `rm -rf ../case; ${apply(plan(entriesOf(files)), '--record ../case').script}`,
        script: `${PATCHPLAN} replay ../case`,
      }),
      '`hook`': (files) => ({
        first: `mkdir -p .patchplan && cp ${plan(entriesOf(files))} .patchplan && git add .patchplan`,
        script: `${PATCHPLAN} hook`,
      }),
      library: (files) => ({
        script: `${NODE} --input-type=module -e 'import { apply } from "${DIST}/lib/index.js"; await apply({ file: ${plan(entriesOf(files))} })'`,
      }),
      '`cat`': (files) => ({
        script: `${PATCHPLAN} cat $(cat ${save('names', files.map(({ path }) => path).join('\n'))})`,
      }),
      '`grep`': () => ({ script: `${PATCHPLAN} grep 'function \\w+Error'` }),
      '`git grep`, for comparison': () => ({ script: "git grep -nE 'function \\w+Error'" }),
    },
  },
  '20,000 lines': {
    make: (corpus, scale) => bigFile(corpus, 20_000 * scale),
    jobs: {
      'SEARCH/REPLACE blocks': (files) => apply(save('scaling.txt', asBlocks(files))),
      'rho blocks': async (files) => apply(save('scaling.txt', await asRho(files)), '--path big.txt'),
      'substring searches': (files) =>
        apply(plan(entriesOf(files, (_, { start }) => ({ search: `//${start};`, replace: `//${start}; edited` })))),
      'rewrapped searches': (files) =>
        apply(
          plan(
            entriesOf(files, (lines, hunk) => ({
              ...searchEdit()(lines, hunk),
              search: `${searchEdit()(lines, hunk).search.replaceAll('\n', ' ')}\n`,
            })),
          ),
        ),
      'stale, base named': (files) => ({ ...apply(plan(withBase(files))), today: shifted }),
      'every edit refused': (files) => ({ ...apply(plan(refused(files))), status: 1 }),
      'wholly rewritten since the base': (files) => ({
        ...apply(plan(withBase(files))),
        today: ({ lines }) => lines.map((line) => `${line}!`),
        status: 1,
      }),
      'rewritten whole, with its diff': ([{ path, lines }]) =>
        apply(plan([{ path, base: blobId(toText(lines)), write: toText(lines.toReversed()) }]), '--json'),
    },
  },
  '20,000 identical lines': {
    make: (_, scale) => editedFile(Array(20_000 * scale).fill('same line')),
    jobs: {
      anchors: (files) => apply(plan(entriesOf(files))),
      'ambiguous searches': (files) => ({
        ...apply(
          plan(
            entriesOf(
              files,
              searchEdit((line) => ` ${line}`),
            ),
          ),
        ),
        status: 1,
      }),
      'stale, base named': (files) => ({
        ...apply(plan(withBase(files))),
        today: ({ lines }) => [...lines, lines[0]],
        status: 1,
      }),
      '`all`, with its diff': ([{ path }]) =>
        apply(plan([{ path, edits: [{ search: 'same', replace: 'other', all: true }] }]), '--json'),
    },
  },
  'One line of 2 MB': {
    make: (_, scale) => [
      {
        path: 'line.txt',
        lines: [Array.from({ length: 125_000 * scale }, (_, i) => `key${i}=value`.padEnd(16)).join(';')],
      },
    ],
    jobs: {
      'anchor and diff': ([{ path, lines }]) =>
        apply(plan([{ path, edits: [{ after: anchor(lines, 0), insert: 'end' }] }]), '--json'),
      'a search for each 20 kB': ([
        {
          path,
          lines: [line],
        },
      ]) =>
        apply(
          plan([
            {
              path,
              edits: Array.from({ length: (line.length + 1) / 21_250 }, (_, i) => ({
                search: `key${i * 1250 + 1}=`,
                replace: `k${i}=`,
              })),
            },
          ]),
          '--json',
        ),
      '`all`': ([{ path }]) => apply(plan([{ path, edits: [{ search: 'value', replace: 'v', all: true }] }])),
    },
  },
};

const PEAK = join(CACHE, 'peak');

function measure(repo, start, files, { script, first, today, status = 0 }, runs) {
  reset(repo, start);
  if (today)
    commitFiles(
      repo,
      files.map((file) => [file.path, toText(today(file))]),
    );
  const commit = git(repo, 'rev-parse', 'HEAD').trim();
  const probe = save(
    'peak.cjs',
    `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(PEAK)}, String(process.resourceUsage().maxRSS)));`,
  );
  const times = Array.from({ length: runs }, () => {
    for (const leftover of [join(repo, '.git/patchplan'), PEAK]) rmSync(leftover, { recursive: true, force: true });
    reset(repo, commit);
    if (first) sh(repo, `${first}; sync`);
    const result = sh(repo, script.replace(NODE, `${NODE} -r ${probe}`));
    if (result.status > status)
      throw new Error(`${script.slice(0, 200)} exited ${result.status}: ${result.stderr.slice(0, 300)}`);
    return result.ms;
  });
  return [median(times), script.includes(NODE) ? Math.round(readFileSync(PEAK, 'utf8') / 1024) : ''];
}

export async function scaling(corpus, { runs, only, scale }) {
  printHeader('Scaling', 'Input', 'Job', 'ms', 'MB', 'ms at ten times the size', 'MB');
  const repo = join(CACHE, 'scaling');
  for (const [shape, { make, jobs }] of Object.entries(SHAPES)) {
    const rows = Object.keys(jobs)
      .filter((name) => `${shape}: ${name}`.includes(only))
      .map((name) => [name]);
    for (const size of rows.length > 0 ? [scale, 10 * scale] : []) {
      const files = make(corpus, size);
      initRepo(repo);
      commitFiles(
        repo,
        files.map(({ path, lines }) => [path, toText(lines)]),
      );
      const start = git(repo, 'rev-parse', 'HEAD').trim();
      for (const row of rows) row.push(...measure(repo, start, files, await jobs[row[0]](files), runs));
    }
    for (const row of rows) printRow(shape, ...row);
  }
}
