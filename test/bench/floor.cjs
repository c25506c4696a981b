// What a run costs in Node with no logic at all: it parses the plan, and makes the same calls to the system, to SHA-1
// and to git as patchplan does. Each file is written back with one more byte, unread and unchecked.
const { execFile, spawn } = require('node:child_process');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const { once } = require('node:events');
const { promisify } = require('node:util');

const git = (...args) => promisify(execFile)('git', args, { maxBuffer: 2 ** 28 });
const rename = promisify(fs.rename);
const idOf = (bytes) => createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');

async function main(plan, commit) {
  const opening = git('rev-parse', '--show-toplevel');
  const paths = JSON.parse(fs.readFileSync(plan, 'utf8')).files.map(({ path }) => path);
  const scope = paths.length <= 64 ? ['--', ...paths] : [];
  await opening;
  await Promise.all([
    git('ls-tree', '-r', 'HEAD', ...scope),
    ...(commit ? [git('ls-files', '-s', ...scope), git('diff-index', '--cached', 'HEAD')] : []),
  ]);
  const bulk = paths.length < 100 ? [] : ['-c', 'core.bigFileThreshold=1', '-c', 'pack.compression=1'];
  const index =
    commit &&
    spawn('git', [...bulk, 'update-index', '--stdin'], { env: { ...process.env, MALLOC_TOP_PAD_: '4194304' } });
  const renames = [];
  for (const path of paths) {
    const before = Buffer.allocUnsafe(fs.lstatSync(path).size + 1);
    const source = fs.openSync(path, 'r');
    fs.readSync(source, before);
    fs.closeSync(source);
    before[before.length - 1] = 10;
    const after = Buffer.from(before);
    idOf(before);
    idOf(after);
    fs.writeFileSync(`${path}.tmp`, after, { flag: 'wx' });
    fs.lstatSync(path);
    renames.push(rename(`${path}.tmp`, path).then(() => index?.stdin.write(`${path}\n`)));
    if (renames.length % 48 === 0) await new Promise(setImmediate);
  }
  await Promise.all(renames);
  if (!index) return;
  index.stdin.end();
  await once(index, 'close');
  await git('commit', '-qm', 'Edit');
}

main(process.argv[2], process.argv[3]);
