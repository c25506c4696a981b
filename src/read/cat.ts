import { resolveReadRange } from '../anchors/locate.ts';
import { rowsOf } from '../anchors/render.ts';
import { isRefusal, type Refusal } from '../model/refusal.ts';
import { Namesakes } from '../snapshot/namesakes.ts';
import { Paths, type Target } from '../snapshot/paths.ts';
import type { Workspace } from '../snapshot/workspace.ts';
import { Lines } from '../text/lines.ts';
import { fromRoot, Reader, type Reading, type ReadOptions, readTextFile } from './reader.ts';

export interface CatOptions extends ReadOptions {
  /** A line number or an anchor. */
  from?: string | number | undefined;
  to?: string | number | undefined;
}

export async function catFiles(
  workspace: Workspace,
  names: readonly string[],
  options: CatOptions = {},
): Promise<Reading> {
  const { from, to } = options;
  const [paths, rooted] = [new Paths(workspace), fromRoot(workspace, options.cwd)];
  const targets = names.map((name) => paths.resolve(rooted(name)));
  const reader = new Reader(workspace, options);
  const inside = targets.filter((target): target is Target => !isRefusal(target));
  await reader.survey(inside);
  const namesakes = new Namesakes(
    workspace,
    inside.map(({ path }) => path),
    reader.refusePath,
  );
  const show = async (target: Target): Promise<Refusal | undefined> => {
    const bytes = reader.refuse(target) ?? readTextFile(workspace, target);
    if (isRefusal(bytes)) return namesakes.suggest(target.path, bytes);
    const lines = new Lines(bytes);
    const window =
      from === undefined && to === undefined
        ? undefined
        : resolveReadRange(lines, from ?? 1, to ?? Number.MAX_SAFE_INTEGER);
    if (window && isRefusal(window)) return window;
    await reader.show(target.path, bytes, rowsOf(lines, window?.fromLine, window?.toLine), window?.stale);
    return undefined;
  };
  for (const [at, target] of targets.entries()) {
    const refusal = isRefusal(target) ? target : await show(target);
    if (refusal) reader.reading.refused.push({ path: names[at]!, ...refusal });
  }
  return reader.finish();
}
