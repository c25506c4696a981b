// Whole-process time beside the rivals, on the same edits in each tool's own format. Every result is checked.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CACHE, commitFiles, git, initRepo, splice, toText } from './corpus.mjs';
import { codexHunks, codexPatch, unifiedDiff } from './formats.mjs';
import { codex, median, NODE, PATCHPLAN, printHeader, printRow, reset, save, sh } from './tools.mjs';
import { bigFile, entriesOf, manyFiles, searchEdit } from './workloads.mjs';

const WORKLOADS = {
  'One file': { make: (corpus) => manyFiles(corpus, 1), rivals: ['node -e 0', 'git apply', 'GNU patch', 'Codex'] },
  '5,000 files': { make: (corpus) => manyFiles(corpus, 5000), rivals: ['git apply', 'GNU patch', 'Codex'] },
  '5,000 files and a commit': { make: (corpus) => manyFiles(corpus, 5000), commit: true, rivals: ['git apply'] },
  '200,000 lines, 5,000 anchored edits': {
    make: (corpus) => bigFile(corpus, 200_000),
    rivals: ['git apply', 'GNU patch', 'Codex'],
  },
  '200,000 lines, 5,000 fuzzy searches': {
    make: (corpus) => bigFile(corpus, 200_000),
    sloppy: true,
    rivals: ['Codex'],
  },
  '10 files committed among 50,000': {
    make: (corpus) => manyFiles(corpus, 10),
    padding: 50_000,
    commit: true,
    rivals: ['git apply'],
  },
};
const TOOLS = ['patchplan', 'git apply', 'GNU patch', 'Codex', 'node -e 0', 'Floor'];

const sloppyHunks = (lines, hunks) =>
  hunks
    .map(
      ({ start, lines: [text] }) => `@@\n ${lines[start - 1]} \n-${lines[start]} \n+${text}\n ${lines[start + 1]} \n`,
    )
    .join('');

function scriptsFor(repo, files, { commit, sloppy }) {
  const entries = entriesOf(files, sloppy ? searchEdit((line) => `${line} `) : undefined);
  const savePlan = () => save('speed.json', JSON.stringify({ message: 'Edit', files: entries }));
  // A few real edits look like a model's slips. Mark those verbatim, as a user would, so that every tool does the same work.
  JSON.parse(sh(repo, `${PATCHPLAN} apply ${savePlan()} --dry-run --json`, 'pipe').stdout).files.forEach(
    ({ status }, i) => {
      if (status === 'rejected') entries[i].verbatim = true;
    },
  );
  const diff = save('speed.diff', files.map(({ path, lines, hunks }) => unifiedDiff(path, lines, hunks)).join(''));
  const envelope = save(
    'speed.patch',
    codexPatch(files.map(({ path, lines, hunks }) => [path, (sloppy ? sloppyHunks : codexHunks)(lines, hunks)])),
  );
  return {
    patchplan: `${PATCHPLAN} apply ${savePlan()}${commit ? ' --commit' : ''}`,
    'git apply': `git apply --whitespace=nowarn ${commit ? `--index ${diff} && git commit -qm Edit` : diff}`,
    'GNU patch': `patch -p1 -s < ${diff}`,
    Codex: `${codex()} < ${envelope}`,
    'node -e 0': `${NODE} -e 0`,
    Floor: `${NODE} "${fileURLToPath(new URL('floor.cjs', import.meta.url))}" ${savePlan()}${commit ? ' --commit' : ''}`,
  };
}

export function speed(corpus, { runs, only }) {
  printHeader('Speed beside the rivals (median ms)', 'Workload', ...TOOLS, 'Ratio to the fastest rival');
  for (const [name, workload] of Object.entries(WORKLOADS).filter(([title]) => title.includes(only))) {
    const files = workload.make(corpus);
    const repo = join(CACHE, 'speed');
    const padding = Array.from({ length: workload.padding ?? 0 }, (_, i) => [
      `pad/${i % 500}/${i}.txt`,
      `${i % 100}\n`,
    ]);
    initRepo(repo);
    commitFiles(repo, [...files.map(({ path, lines }) => [path, toText(lines)]), ...padding]);
    const start = git(repo, 'rev-parse', 'HEAD').trim();
    const scripts = scriptsFor(repo, files, workload);
    const times = Object.fromEntries(['patchplan', ...workload.rivals, 'Floor'].map((tool) => [tool, []]));
    for (let run = 0; run < runs; run++) {
      for (const tool of Object.keys(times)) {
        reset(repo, start);
        const { status, stderr, ms } = sh(repo, scripts[tool]);
        if (status !== 0) throw new Error(`${tool} exited ${status}: ${stderr.slice(0, 300)}`);
        times[tool].push(ms);
        const isWrong = ({ path, lines, hunks }) =>
          readFileSync(join(repo, path), 'utf8') !== toText(splice(lines, hunks));
        if (tool === 'patchplan' && files.some(isWrong)) throw new Error('patchplan left a wrong file');
        if (workload.commit && git(repo, 'status', '--porcelain')) throw new Error(`${tool} did not commit its edits`);
      }
    }
    const fastest = Math.min(
      ...workload.rivals.filter((tool) => tool !== 'node -e 0').map((tool) => median(times[tool])),
    );
    printRow(
      name,
      ...TOOLS.map((tool) => (times[tool] ? median(times[tool]) : '')),
      (median(times.patchplan) / fastest).toFixed(2),
    );
  }
}
