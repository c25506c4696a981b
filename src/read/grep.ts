import { isAscii, isUtf8 } from 'node:buffer';
import { readdirSync } from 'node:fs';
import { posix } from 'node:path';
import type { Row } from '../anchors/render.ts';
import { visibleFiles } from '../git/listings.ts';
import { literal } from '../git/run.ts';
import { UsageError } from '../model/errors.ts';
import { isRefusal } from '../model/refusal.ts';
import { childOf, Paths, type Target } from '../snapshot/paths.ts';
import { globMatcher } from '../snapshot/policy.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { Lines } from '../text/lines.ts';
import { fromRoot, Reader, type Reading, type ReadOptions, readTextFile } from './reader.ts';

export interface GrepOptions extends ReadOptions {
  /** Take the pattern as text, not as a regular expression. */
  fixed?: boolean | undefined;
  ignoreCase?: boolean | undefined;
  /** Lines to show above and below each hit. */
  before?: number | undefined;
  after?: number | undefined;
  /** Search only the files that match one of these. One that starts with `!` leaves files out. */
  globs?: readonly string[] | undefined;
}

function compile(pattern: string, { fixed, ignoreCase }: GrepOptions): RegExp {
  const source = fixed ? pattern.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') : pattern;
  try {
    return new RegExp(source, `${ignoreCase ? 'i' : ''}${!fixed && /\\[pPu]\{/.test(source) ? 'u' : ''}`);
  } catch (error) {
    throw new UsageError(`${(error as Error).message}. To search for it as text, pass -F.`);
  }
}

function walk(root: string, folder: string): string[] {
  return readdirSync(`${root}/${folder}`, { withFileTypes: true })
    .flatMap((entry) => {
      const path = childOf(folder, entry.name);
      return entry.isDirectory() ? (entry.name === '.git' ? [] : walk(root, path)) : [path];
    })
    .sort();
}

/** The hits and their context. `anywhere` rules most files out with one scan, where a pattern allows that. */
function hitsIn(
  bytes: Buffer,
  pattern: RegExp,
  anywhere: RegExp | undefined,
  { before = 0, after = 0 }: GrepOptions,
): Row[] {
  if (
    anywhere &&
    !anywhere.test(
      bytes.toString(
        isAscii(bytes) || !isUtf8(bytes) ? 'latin1' : 'utf8',
        bytes[0] === 0xef && bytes[1] === 0xbb ? 3 : 0,
      ),
    )
  )
    return [];
  const lines = new Lines(bytes);
  const rows: Row[] = [];
  for (let index = 0, next = 0; index < lines.count; index++) {
    if (!pattern.test(lines.text(index))) continue;
    for (next = Math.max(next, index - before); next <= Math.min(index + after, lines.count - 1); next++)
      rows.push([next + 1, lines.text(next)]);
  }
  return rows;
}

export async function grepFiles(
  workspace: Workspace,
  text: string,
  names: readonly string[],
  options: GrepOptions = {},
): Promise<Reading> {
  const pattern = compile(text, options);
  // Lookarounds and classes that take a newline could behave otherwise, or far more slowly, on a whole file.
  const anywhere =
    options.fixed || !/\(\?<?[=!]|\[\^|\\[sWD][*+{]/.test(text) ? new RegExp(pattern, `${pattern.flags}m`) : undefined;
  const [paths, rooted] = [new Paths(workspace), fromRoot(workspace, options.cwd)];
  const reader = new Reader(workspace, options);
  const { refused } = reader.reading;
  const named = new Map<string, Target>();
  const folders: string[] = [];
  for (const name of names.length > 0 ? names : ['.']) {
    const path = posix.normalize(rooted(name)).replace(/(?<=.)\/$/, '');
    const target = path === '.' || path === workspace.root ? undefined : paths.resolve(path);
    if (target && isRefusal(target)) refused.push({ path: name, ...target });
    else if (!target || target.stats?.isDirectory()) folders.push(target?.path ?? '');
    else named.set(target.path, target);
  }
  const { root, repository } = workspace;
  const listed =
    repository && folders.length > 0
      ? await visibleFiles(repository, folders.includes('') ? [] : folders.map(literal))
      : folders.flatMap((folder) => walk(root, folder));
  const globs = options.globs ?? [];
  const [wanted, unwanted] = [
    globs.filter((glob) => !glob.startsWith('!')),
    globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)),
  ];
  const [isWanted, isUnwanted] = [globMatcher(wanted, true), globMatcher(unwanted, true)];

  const hits: { target: Target; bytes: Buffer; rows: Row[] }[] = [];
  for (const path of new Set([...named.keys(), ...listed])) {
    if (!named.has(path) && ((wanted.length > 0 && !isWanted(path)) || isUnwanted(path))) continue;
    const target = named.get(path) ?? paths.resolve(path, true);
    if (isRefusal(target) || target.stats?.isSymbolicLink() || target.path !== path) continue;
    const bytes = readTextFile(workspace, target);
    if (isRefusal(bytes)) {
      if (named.has(path) || bytes.code === 'file-unreadable' || bytes.code === 'file-too-large')
        refused.push({ path, ...bytes });
      continue;
    }
    const rows = hitsIn(bytes, pattern, anywhere, options);
    if (rows.length > 0 || named.has(path)) hits.push({ target, bytes, rows });
  }
  await reader.survey(hits.map(({ target }) => target));
  for (const { target, bytes, rows } of hits) {
    const refusal = reader.refuse(target);
    if (refusal && named.has(target.path)) refused.push({ path: target.path, ...refusal });
    if (!refusal && rows.length > 0) await reader.show(target.path, bytes, rows);
  }
  return reader.finish();
}
