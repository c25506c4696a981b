import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { type Entry, indexEntries, matchIgnored } from '../git/listings.ts';
import { findRepository } from '../git/repository.ts';
import type { Refusal } from '../model/refusal.ts';
import { insideRoot, type Target } from './paths.ts';
import type { Workspace } from './workspace.ts';

export interface PolicyOptions {
  /** Globs that open up ignored and protected paths. */
  allow?: readonly string[] | undefined;
  /** Globs that are refused, whatever `allow` says. */
  deny?: readonly string[] | undefined;
  /** Treat existing untracked files as ignored ones. */
  trackedOnly?: boolean | undefined;
}

/** What the repository says against a path. */
export type Standing = 'hook' | 'ignored' | 'untracked';

const PROTECTED =
  /(?:^|\/)(?:\.github|\.husky|\.lefthook(?:-local)?)(?:\/|$)|(?:^|\/)(?:\.?lefthook(?:-local)?\.(?:ya?ml|toml|jsonc?)|\.pre-commit-(?:config|hooks)\.ya?ml)$/i;

/** A glob also covers what is inside the folders that it matches. With `anywhere`, one without a slash matches at any depth. */
export function globMatcher(
  globs: readonly string[] | undefined,
  anywhere: boolean,
  nocase = false,
): (path: string) => boolean {
  const tidy = (globs ?? []).map((glob) => glob.replace(/^\.?\/|\/$/g, '') || '**');
  if (tidy.length === 0) return () => false;
  const patterns = tidy.map((glob, at) => (anywhere && !/\/./.test(globs![at]!) ? `**/${glob}` : glob));
  const matches = picomatch(
    patterns.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true, nocase, nonegate: true },
  );
  return (path) => tidy.includes(path) || matches(path);
}

/** A test for the hooks folder in force, and for the files in the tree that its hooks link to. */
function hookMatcher({ root, repository }: Workspace): (path: string) => boolean {
  if (!repository) return () => false;
  const { hooksDir } = repository;
  const places = [hooksDir];
  try {
    places.push(realpathSync.native(hooksDir));
    for (const hook of readdirSync(hooksDir, { withFileTypes: true })) {
      if (hook.isSymbolicLink() && existsSync(join(hooksDir, hook.name)))
        places.push(realpathSync.native(join(hooksDir, hook.name)));
    }
  } catch {
    // With no folder there are no hooks to follow, and its path is protected all the same.
  }
  const inside = places
    .flatMap((place) => insideRoot(root, place)?.toLowerCase() ?? [])
    .filter((path) => !path.startsWith('.git/'));
  return (path) =>
    inside.some((place) =>
      place === '' ? /^[a-z\d-]+$/i.test(path) : `${path.toLowerCase()}/`.startsWith(`${place}/`),
    );
}

/** Asks git about the paths that HEAD does not hold. Files in a submodule answer to the submodule. */
export async function standingsOf(
  workspace: Workspace,
  targets: readonly Target[],
  head: ReadonlyMap<string, Entry>,
): Promise<Map<string, Standing>> {
  const standings = new Map<string, Standing>();
  if (!workspace.repository) return standings;
  const isHook = hookMatcher(workspace);
  const unknown = new Map<string | undefined, Target[]>();
  for (const target of targets) {
    if (isHook(target.path)) standings.set(target.path, 'hook');
    else if (!head.has(target.path)) unknown.get(target.nested)?.push(target) ?? unknown.set(target.nested, [target]);
  }
  for (const [nested, group] of unknown) {
    const inner =
      nested === undefined ? undefined : await findRepository(join(workspace.root, nested)).catch(() => undefined);
    const prefix =
      inner && inner.root !== workspace.repository.root ? `${insideRoot(workspace.root, inner.root)}/` : '';
    const repository = (prefix && inner) || workspace.repository;
    const paths = group.map(({ path }) => path.slice(prefix.length));
    const [ignored, tracked, outerIgnored] = await Promise.all([
      matchIgnored(repository.root, paths).then((list) => new Set(list)),
      indexEntries(repository, paths),
      prefix ? matchIgnored(workspace.root, [prefix]) : [],
    ]);
    const isInnerHook = prefix ? hookMatcher({ ...workspace, repository }) : undefined;
    group.forEach(({ path, stats }, at) => {
      const isTracked = tracked.has(paths[at]!);
      if (isInnerHook?.(path)) standings.set(path, 'hook');
      else if (outerIgnored.length > 0 || (!isTracked && ignored.has(paths[at]!))) standings.set(path, 'ignored');
      else if (!isTracked && stats) standings.set(path, 'untracked');
    });
  }
  return standings;
}

/** Returns a test that refuses the paths which a plan may not touch or show. */
export function policyOf(
  options: PolicyOptions,
): (target: Pick<Target, 'path' | 'spelled'>, standing?: Standing) => Refusal | undefined {
  // An empty glob, as an unset variable gives, must not open everything.
  const isAllowed = globMatcher(options.allow?.filter(Boolean), false);
  const isDenied = globMatcher(options.deny?.filter(Boolean), true, true);
  return ({ path, spelled }, standing) => {
    if (isDenied(path) || isDenied(spelled))
      return { code: 'path-denied', message: 'The path is denied by --deny. Leave this file out.' };
    const isProtected = standing === 'hook' || PROTECTED.test(path) || (spelled !== path && PROTECTED.test(spelled));
    if ((!isProtected && !standing) || isAllowed(path)) return undefined;
    const cure = 'If the user wants it open, they can name it with --allow.';
    if (isProtected)
      return { code: 'path-protected', message: `The path configures GitHub or git hooks, which run code. ${cure}` };
    if (standing === 'ignored')
      return {
        code: 'path-ignored',
        message: `git ignores this path, so it may hold secrets or build output. ${cure}`,
      };
    return options.trackedOnly
      ? { code: 'path-untracked', message: `git does not track this file. ${cure}` }
      : undefined;
  };
}
