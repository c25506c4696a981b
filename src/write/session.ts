import { Images } from '../snapshot/images.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { Journals } from '../store/journal.ts';
import { takeLock } from './lock.ts';
import { recover } from './recover.ts';

const UNFINISHED =
  'Another run is going on, or was cut short. A real run waits for it or cleans up after it, so its result may differ.';

export interface Session {
  images: Images;
  /** For the commands that a run starts. */
  env: NodeJS.ProcessEnv;
  /** What had to be cleaned up first. */
  notes: string[];
  /** Whether that meant rolling back a run. */
  rolledBack: boolean;
}

export interface SessionOptions {
  dryRun?: boolean | undefined;
  signal?: AbortSignal | undefined;
  /** Called once if another run keeps this one waiting. */
  onWait?: ((pid: number) => void) | undefined;
}

/** Does some work with the tree to itself, after cleaning up behind any run that died. A dry run takes no lock. */
export async function inSession<T>(
  workspace: Workspace,
  options: SessionOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const lock = options.dryRun ? undefined : await takeLock(workspace.stateDir, options.signal, options.onWait);
  const images = new Images(workspace);
  try {
    const recovery: Pick<Session, 'notes' | 'rolledBack'> =
      lock && !lock.borrowed ? await recover(workspace, images) : { notes: [], rolledBack: false };
    if (!lock && new Journals(workspace.stateDir).list('open').length > 0) recovery.notes.push(UNFINISHED);
    return await work({ images, env: lock?.env ?? {}, ...recovery });
  } finally {
    images.close();
    lock?.release();
  }
}
