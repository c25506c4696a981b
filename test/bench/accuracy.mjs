// Right, refused and wrong files on real edits, judged by the bytes that each tool leaves.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { blobId, buildCases, judge } from './cases.mjs';
import { CACHE, commitFiles, initRepo, toLines } from './corpus.mjs';
import { codexHunks, codexPatch, unifiedDiff } from './formats.mjs';
import { codex, PATCHPLAN, printHeader, printRow, save, sh } from './tools.mjs';

/** Each scenario's title, and whether the rivals' formats can say the same thing. */
const SCENARIOS = {
  'anchor-fresh': ['Fresh plan', true],
  'anchor-base': ['Stale plan, base named', true],
  'anchor-history': ['Stale plan, base inferred from history'],
  'anchor-blind': ['Stale plan, no base and no history'],
  'anchor-conflict': ['Edited lines changed since', true],
  'anchor-again': ['Plan run twice', true],
  'anchor-again-base': ['Plan run twice, base named'],
  'search-exact': ['Search in a changed file'],
  'search-ambiguous': ['Search text that is repeated'],
  'search-crlf': ['LF search in a CRLF file'],
  'search-dedent': ['Search typed flush left'],
  'search-trailing': ['Search with trailing spaces'],
  'search-typographic': ['Search with curly quotes'],
  'search-rewrap': ['Search with two lines joined'],
  'search-tabs': ['Search in spaces, file in tabs'],
};

const diffOf = ({ base, hunks }) => save('case.diff', unifiedDiff('file', toLines(base), hunks));

const RIVALS = {
  'git apply': (item) => `git apply --whitespace=nowarn ${diffOf(item)}`,
  'GNU patch': (item) => `patch -p1 -s -N --no-backup-if-mismatch -r - < ${diffOf(item)}`,
  Codex: ({ base, hunks }) =>
    `${codex()} < ${save('case.patch', codexPatch([['file', codexHunks(toLines(base), hunks)]]))}`,
};

function runPatchplan(repo, cases) {
  initRepo(repo);
  if (cases[0].history)
    commitFiles(
      repo,
      cases.map(({ path, base }) => [path, base]),
    );
  commitFiles(
    repo,
    cases.map(({ path, current }) => [path, current]),
  );
  const files = cases.map(({ path, base, edits, pinned }) => ({
    path,
    edits,
    ...(pinned && { base: blobId(base).slice(0, 12) }),
  }));
  const { status, stderr } = sh(repo, `${PATCHPLAN} apply ${save('plan.json', JSON.stringify({ files }))}`);
  if (status > 1) throw new Error(`patchplan exited ${status}: ${stderr.slice(0, 300)}`);
  return cases.map(({ path }) => readFileSync(join(repo, path), 'utf8'));
}

/** A rival that exits with an error has refused, even if it left some hunks applied. */
function runRival(repo, cases, script) {
  initRepo(repo);
  return cases.map((item) => {
    writeFileSync(join(repo, 'file'), item.current);
    return sh(repo, script(item)).status === 0 ? readFileSync(join(repo, 'file'), 'utf8') : item.current;
  });
}

export function accuracy(corpus, { seed, only }) {
  const repo = join(CACHE, 'accuracy');
  const scenarios = buildCases(corpus, seed);
  printHeader('Accuracy (right / refused / wrong)', 'Scenario', 'Files', 'patchplan', ...Object.keys(RIVALS));
  for (const [name, [title, compared]] of Object.entries(SCENARIOS)) {
    const cases = scenarios.get(name);
    if (!cases || !title.includes(only)) continue;
    const score = (results) =>
      ['right', 'refused', 'wrong']
        .map((verdict) => cases.filter((item, i) => judge(item, results[i]) === verdict).length)
        .join(' / ');
    const rivals = Object.values(RIVALS).map((script) => (compared ? score(runRival(repo, cases, script)) : ''));
    printRow(title, cases.length, score(runPatchplan(repo, cases)), ...rivals);
  }
}
