import { lstatSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { isAbsolute, join, posix, relative, resolve, sep } from 'node:path';
import { errorCode } from '../model/errors.ts';
import { isRefusal, type Refusal } from '../model/refusal.ts';
import type { Workspace } from './workspace.ts';

/** Where a plan's path leads. */
export interface Target {
  /** Relative to the root, with forward slashes and no symbolic link in it. */
  path: string;
  /** The plan's spelling, tidied, before links are followed. */
  spelled: string;
  /** Undefined where nothing is there. */
  stats: Stats | undefined;
  /** The submodule or nested repository that holds it, if any. */
  nested: string | undefined;
}

type Folder = { path: string; exists: boolean; nested: string | undefined };

/** `.git` as any file system may read it: in any case, with Windows' trailing dots, streams and short name. */
const GIT_FOLDER = /(?:^|\/)(?:\.git|git~1)[. ]*(?::[^/]*)?(?:\/|$)/i;
/** HFS+ ignores these in names. */
const INVISIBLE = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
const UNTIDY = /^[/.]|\/[/.]|\/$|^[a-zA-Z]:|\\/;
const NOT_ON_WINDOWS = /[<>:"|?*]|[. ](?:\/|$)|(?:^|\/)(?:con|prn|aux|nul|com\d|lpt\d)(?:[./]|$)/i;

const OUTSIDE: Refusal = {
  code: 'path-outside-root',
  message: 'The path leads outside the root. Give one relative to the root, and inside it.',
};
const IN_GIT: Refusal = { code: 'path-in-git', message: 'The path is inside a .git folder, which is never edited.' };
const invalid = (cause: string): Refusal => ({
  code: 'path-invalid',
  message: `The path ${cause}. Give a plain path to a file.`,
});

export const childOf = (folder: string, name: string): string => (folder === '' ? name : `${folder}/${name}`);

/** A full path relative to the root, or undefined if it lies outside. */
export function insideRoot(root: string, full: string): string | undefined {
  const path = relative(root, full).replaceAll(sep, '/');
  return path === '..' || path.startsWith('../') || isAbsolute(path) ? undefined : path;
}

export function refuseUnreadable(error: unknown): Refusal {
  if (errorCode(error) === 'ENAMETOOLONG') return invalid('is too long');
  if (errorCode(error) === 'ELOOP') return { code: 'not-a-file', message: 'The path is a loop of symbolic links.' };
  if (!errorCode(error)) throw error;
  return { code: 'file-unreadable', message: `The file cannot be read (${errorCode(error)}). Check its permissions.` };
}

/** Confines paths to a root, following symbolic links. Each folder is looked at once. */
export class Paths {
  private readonly root: string;
  private readonly gitDir: string | undefined;
  private readonly folders = new Map<string, Folder | Refusal>([['', { path: '', exists: true, nested: undefined }]]);

  constructor({ root, repository, stateDir }: Workspace) {
    this.root = root;
    // Outside a repository, the root may be a home folder that holds patchplan's own store.
    this.gitDir = insideRoot(root, repository?.gitDir ?? stateDir);
  }

  /** With `keepLink`, a path that names a link stays on the link, as a delete or a move needs. */
  resolve(given: string, keepLink = false): Target | Refusal {
    try {
      const spelled = this.tidy(given);
      if (typeof spelled !== 'string') return spelled;
      const entry = this.entry(spelled, keepLink);
      return isRefusal(entry) ? entry : { path: entry.path, spelled, stats: entry.stats, nested: entry.nested };
    } catch (error) {
      return refuseUnreadable(error);
    }
  }

  private lstat(path: string): Stats | undefined {
    return lstatSync(`${this.root}/${path}`, { throwIfNoEntry: false });
  }

  private tidy(given: string): string | Refusal {
    if (/[\x00-\x1f\x7f]|\p{Surrogate}/u.test(given))
      return invalid('holds a control character; in quotes, use / between folders');
    if (/^~[\\/]/.test(given) && !this.lstat('~')) return OUTSIDE;
    if (given.length > 4000) return invalid('is too long');
    let path: string | undefined = given;
    if (UNTIDY.test(given)) {
      // A backslash separates folders, unless a file really has one in its name.
      if (sep === '\\' || (given.includes('\\') && (/^\/|\.\./.test(given) || !this.lstat(given))))
        path = given.replaceAll('\\', '/');
      if (path.endsWith('/'))
        return { code: 'not-a-file', message: 'The path names a folder. Give the path of a file.' };
      if (isAbsolute(path)) path = insideRoot(this.root, path) ?? this.throughLinks(path);
      else path = /^[a-zA-Z]:\//.test(path) ? undefined : posix.normalize(path);
      if (path === undefined || path === '..' || path.startsWith('../')) return OUTSIDE;
      if (path === '' || path === '.')
        return { code: 'not-a-file', message: 'The path names the root. Give the path of a file.' };
    }
    if (this.isInGit(path)) return IN_GIT;
    return sep === '\\' && NOT_ON_WINDOWS.test(path) ? invalid('is not a valid name on Windows') : path;
  }

  /** An absolute path may reach the root through a link, as those under /tmp do on macOS. */
  private throughLinks(full: string): string | undefined {
    for (let cut = full.indexOf('/', 1); cut > 0; cut = full.indexOf('/', cut + 1)) {
      if (!lstatSync(full.slice(0, cut), { throwIfNoEntry: false })) return undefined;
      if (realpathSync.native(full.slice(0, cut)) === this.root)
        return posix.normalize(full.slice(cut + 1).replace(/^\/+/, ''));
    }
    return undefined;
  }

  private isInGit(path: string): boolean {
    return (
      GIT_FOLDER.test(path.replace(INVISIBLE, '')) || (Boolean(this.gitDir) && `${path}/`.startsWith(`${this.gitDir}/`))
    );
  }

  private entry(spelled: string, keepLink: boolean): Omit<Target, 'spelled'> | Refusal {
    const cut = spelled.lastIndexOf('/');
    const folder = this.folder(spelled.slice(0, Math.max(cut, 0)));
    if (isRefusal(folder)) return folder;
    const name = spelled.slice(cut + 1);
    if (name.length > 85 && Buffer.byteLength(name) > 255) return invalid('is too long');
    const path = childOf(folder.path, name);
    const stats = folder.exists ? this.lstat(path) : undefined;
    const isLink = stats?.isSymbolicLink();
    // Elsewhere names may ignore case, and only the real path has the file's own spelling.
    if (!stats || (isLink ? keepLink : process.platform === 'linux')) return { path, stats, nested: folder.nested };
    const real = this.follow(path);
    if (typeof real !== 'string') return real;
    return real === path || real === ''
      ? { path: real, stats: this.lstat(real), nested: folder.nested }
      : this.entry(real, true);
  }

  private follow(path: string): string | Refusal {
    const full = join(this.root, path);
    let real: string | undefined;
    try {
      real = insideRoot(this.root, realpathSync.native(full));
    } catch (error) {
      if (errorCode(error) !== 'ENOENT' && errorCode(error) !== 'ENOTDIR') throw error;
      if (insideRoot(this.root, resolve(full, '..', readlinkSync(full))) === undefined) return OUTSIDE;
      return {
        code: 'not-a-file',
        message: `${path} is a symbolic link to nothing. Name the file that it should lead to.`,
      };
    }
    return real === undefined ? OUTSIDE : this.isInGit(real) ? IN_GIT : real;
  }

  private folder(spelled: string): Folder | Refusal {
    let folder = this.folders.get(spelled);
    if (folder) return folder;
    const entry = this.entry(spelled, false);
    if (isRefusal(entry)) folder = entry;
    else if (entry.stats && !entry.stats.isDirectory())
      folder = { code: 'not-a-file', message: `${spelled} is a file, so nothing can be inside it.` };
    else {
      const isNested = entry.stats && entry.path !== '' && this.lstat(`${entry.path}/.git`);
      folder = { path: entry.path, exists: Boolean(entry.stats), nested: isNested ? entry.path : entry.nested };
    }
    this.folders.set(spelled, folder);
    return folder;
  }
}
