import { type Chain, type Change, Journals } from './journal.ts';

interface ByPath {
  changes: Map<string, Change[]>;
  chains: Map<string, Chain[]>;
}

/** What recent runs did to each path, newest first. Their journals are read once, when first needed. */
export class RecentRuns {
  private readonly journals: Journals;
  private byPath: ByPath | undefined = undefined;

  constructor(stateDir: string) {
    this.journals = new Journals(stateDir);
  }

  changesTo(path: string): Change[] {
    return this.read().changes.get(path) ?? [];
  }

  chainsOf(path: string): Chain[] {
    return this.read().chains.get(path) ?? [];
  }

  read(): ByPath {
    if (this.byPath) return this.byPath;
    const { changes, chains }: ByPath = { changes: new Map(), chains: new Map() };
    for (const run of this.journals.recent()) {
      for (const change of run.changes) {
        const { path, chain } = change;
        changes.get(path)?.push(change) ?? changes.set(path, [change]);
        if (chain) for (const file of chain.files) chains.get(file.path)?.push(chain) ?? chains.set(file.path, [chain]);
      }
    }
    this.byPath = { changes, chains };
    return this.byPath;
  }
}
