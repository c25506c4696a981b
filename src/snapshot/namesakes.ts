import { posix } from 'node:path';
import { trackedFiles } from '../git/listings.ts';
import type { Refusal } from '../model/refusal.ts';
import type { policyOf } from './policy.ts';
import type { Workspace } from './workspace.ts';

/** More than this many would be no help in choosing. */
const MOST = 3;

/** A path, and then what is left of it as each leading folder goes. */
const tailsOf = (path: string): string[] =>
  path
    .toLowerCase()
    .split('/')
    .map((_, at, parts) => parts.slice(at).join('/'));

const nameOf = (path: string): string => posix.basename(path).toLowerCase();

/** Finds the tracked files that a missing path may have meant: those that end as it does. git is asked once, on need. */
export class Namesakes {
  private readonly workspace: Workspace;
  private readonly paths: readonly string[];
  private readonly refusePath: ReturnType<typeof policyOf>;
  private byTail: Map<string, string[]> | undefined;

  /** `paths` are all that may be asked about. */
  constructor(workspace: Workspace, paths: readonly string[], refusePath: ReturnType<typeof policyOf>) {
    this.workspace = workspace;
    this.paths = paths;
    this.refusePath = refusePath;
  }

  /** A `file-missing` refusal with the likely paths added. Any other is returned as it is. */
  async suggest(path: string, refusal: Refusal): Promise<Refusal> {
    if (refusal.code !== 'file-missing') return refusal;
    this.byTail ??= await this.index();
    for (const tail of tailsOf(path)) {
      const found = this.byTail.get(tail) ?? [];
      if (found.length > MOST) break;
      const others = found.filter((other) => other !== path);
      if (others.length > 0) return { ...refusal, message: `${refusal.message} Did you mean ${others.join(' or ')}?` };
    }
    return refusal;
  }

  private async index(): Promise<Map<string, string[]>> {
    const { repository } = this.workspace;
    const names = new Set(this.paths.map(nameOf));
    const byTail = new Map<string, string[]>();
    for (const path of repository ? await trackedFiles(repository) : []) {
      if (!names.has(nameOf(path)) || this.refusePath({ path, spelled: path })) continue;
      for (const tail of tailsOf(path)) byTail.get(tail)?.push(path) ?? byTail.set(tail, [path]);
    }
    return byTail;
  }
}
