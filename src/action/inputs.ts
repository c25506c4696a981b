import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { oneOf } from '../cli/command.ts';
import { UsageError } from '../model/errors.ts';
import type { ApplyOptions } from '../pipeline/options.ts';

export interface Inputs {
  /** The working directory, as a full path. */
  cwd: string;
  plans: string[];
  plan: string | undefined;
  replay: string | undefined;
  branch: string | undefined;
  push: boolean;
  pushPartial: boolean;
  failOnRejection: boolean;
  options: ApplyOptions;
}

const PREFIX = 'PATCHPLAN_INPUT_';

/** A file in the folder that this use of the Action has to itself. */
export const ownFile = (name: string): string => join(process.env.PATCHPLAN_ACTION!, name);

export const workspaceFolder = (): string => process.env.GITHUB_WORKSPACE ?? process.cwd();

/** Keeps the inputs for the next step, whose environment the check can read. The token is not among them. */
export function saveInputs(): void {
  const given = Object.entries(process.env).filter(([name]) => name.startsWith(PREFIX));
  writeFileSync(ownFile('inputs.json'), JSON.stringify(Object.fromEntries(given)), { mode: 0o600 });
}

export function readInputs(): Inputs {
  const saved: Record<string, string> = JSON.parse(readFileSync(ownFile('inputs.json'), 'utf8'));
  const raw = (name: string): string => saved[PREFIX + name.toUpperCase().replaceAll('-', '_')] ?? '';
  const text = (name: string): string | undefined => raw(name).trim() || undefined;
  const list = (name: string): string[] =>
    raw(name)
      .split('\n')
      .flatMap((line) => line.trim() || []);
  const choice = (name: string, ...others: string[]): string | undefined =>
    oneOf(`The input ${name}`, text(name)?.toLowerCase(), ['true', 'false', ...others]);
  const flag = (name: string): boolean => choice(name) === 'true';

  const cwd = resolve(workspaceFolder(), text('working-directory') ?? '.');
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`The working-directory ${cwd} is not a folder.`);
  const sources = ['plans', 'plan', 'replay'].filter(text);
  if (sources.length > 1) throw new UsageError(`Give only one of the inputs ${sources.join(' and ')}.`);
  const [dryRun, push] = [flag('dry-run'), flag('push')];
  const commit = choice('commit', 'each') ?? String(push);
  if (push && commit === 'false') throw new UsageError('The input push needs a commit, and commit is false.');
  return {
    cwd,
    plans: list('plans'),
    // Space at either end of a diff is part of it.
    plan: text('plan') && raw('plan'),
    replay: text('replay'),
    branch: text('branch'),
    push: push && !dryRun,
    pushPartial: flag('push-partial'),
    failOnRejection: choice('fail-on-rejection') !== 'false',
    options: {
      dryRun,
      allOrNothing: flag('all-or-nothing'),
      requireBase: flag('require-base'),
      allow: list('allow'),
      deny: list('deny'),
      check: dryRun ? undefined : text('check'),
      commit: commit === 'each' ? commit : commit === 'true',
      message: text('message'),
      trackedOnly: true,
      diffs: true,
      anchors: true,
    },
  };
}
