import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import * as v from 'valibot';
import { UsageError } from '../model/errors.ts';
import { BASE_SOURCES, CHAIN_STATES } from '../model/versions.ts';
import { FORMATS } from '../plan/formats/index.ts';
import { ifPresent } from '../store/state.ts';
import { toLf } from '../text/strings.ts';

export const CASE_FILE = 'case.json';

/** A case may come from anyone's pull request, so nothing that it names may lead out of its folder. */
const safePath = v.pipe(
  v.string(),
  v.check(
    (path) => path === posix.normalize(path) && !/^(?:\/|[a-z]:|\.\.?(?:\/|$))|[\0]|(?:^|\\)\.\.(?:\\|$)/i.test(path),
    'must be a plain relative path',
  ),
);
const id = v.pipe(v.string(), v.regex(/^[\da-f]{7,64}$/));
const version = v.strictObject({ id, source: v.picklist(BASE_SOURCES) });
const flag = v.optional(v.boolean());
const globs = v.optional(v.array(v.string()));

const expectation = v.strictObject({
  exit: v.number(),
  files: v.array(
    v.strictObject({
      path: v.string(),
      status: v.string(),
      reason: v.optional(v.string()),
      edits: v.optional(v.array(v.string())),
    }),
  ),
  /** The files that differ from before/ and are not in after/. */
  removed: v.optional(v.array(v.string())),
  executable: v.optional(v.array(v.string())),
  links: v.optional(v.record(v.string(), v.string())),
});

const caseSchema = v.strictObject({
  version: v.literal(1, 'must be 1; a newer patchplan may have written this case'),
  about: v.optional(v.string()),
  plans: v.pipe(v.array(safePath), v.minLength(1)),
  options: v.optional(
    v.strictObject({
      format: v.optional(v.picklist(FORMATS)),
      path: v.optional(v.string()),
      dryRun: flag,
      allOrNothing: flag,
      requireBase: flag,
      lineWins: flag,
      trackedOnly: flag,
      allow: globs,
      deny: globs,
      /** Kept for the reader. It is never run. */
      check: v.optional(v.string()),
    }),
    {},
  ),
  /** What git cannot be trusted to carry along with the files in before/. */
  tree: v.optional(
    v.strictObject({
      root: v.optional(v.string()),
      hash: v.optional(v.picklist(['sha1', 'sha256'])),
      executable: v.optional(v.array(safePath)),
      folders: v.optional(v.array(safePath)),
      links: v.optional(v.record(safePath, v.string())),
      standings: v.optional(v.record(v.string(), v.picklist(['hook', 'ignored', 'untracked']))),
    }),
    {},
  ),
  /** What the run learnt of each file's older versions, whose text is under base/. */
  past: v.optional(
    v.array(
      v.strictObject({
        plan: v.number(),
        path: safePath,
        named: v.optional(v.union([version, v.picklist(['today', 'absent', 'missing'])])),
        chain: v.optional(v.picklist(CHAIN_STATES)),
        runs: v.optional(v.array(v.strictObject({ ...version.entries, made: v.optional(id) }))),
        trusted: v.optional(v.array(version)),
        history: v.optional(v.array(version)),
      }),
    ),
    [],
  ),
  expected: v.optional(expectation),
});

export type Case = v.InferOutput<typeof caseSchema>;
export type Expectation = v.InferOutput<typeof expectation>;
/** Paths to contents. */
export type Files = Map<string, Buffer>;

/** A stored .gitattributes or .gitignore would act on the case itself, and a case.json would look like another case. */
const storedName = (path: string): string => path.replace(/(^|\/)(_*(?:\.git|case\.json$))/gi, '$1_$2');
const realName = (path: string): string => path.replace(/(^|\/)_(_*(?:\.git|case\.json$))/gi, '$1$2');

export const basePath = (versionId: string, path: string): string => `${versionId.slice(0, 12)}/${path}`;

/** The plain files under a folder. Links are not followed. */
export function readFiles(folder: string, prefix = '', files: Files = new Map()): Files {
  for (const entry of ifPresent(() => readdirSync(join(folder, prefix), { withFileTypes: true })) ?? []) {
    if (entry.isDirectory()) readFiles(folder, `${prefix}${entry.name}/`, files);
    else if (entry.isFile()) files.set(prefix + entry.name, readFileSync(join(folder, prefix, entry.name)));
  }
  return files;
}

export function writeFiles(folder: string, files: Iterable<[string, Buffer]>): void {
  for (const [path, bytes] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes, { flag: 'wx' });
  }
}

export type Part = 'before' | 'after' | 'base';

/** A case's files: its plans, and each part's by their real names. */
export function readContents(folder: string): Record<Part | 'plans', Files> {
  const contents = { before: new Map(), after: new Map(), base: new Map(), plans: new Map() };
  for (const [path, bytes] of readFiles(folder)) {
    const [, part, rest] = /^(before|after|base)\/(.*)$/s.exec(path) ?? [];
    if (part) contents[part as Part].set(realName(rest!), bytes);
    else contents.plans.set(path, bytes);
  }
  return contents;
}

export function writePart(folder: string, part: Part, files: Files): void {
  rmSync(join(folder, part), { recursive: true, force: true });
  writeFiles(
    join(folder, part),
    Array.from(files, ([path, bytes]): [string, Buffer] => [storedName(path), bytes]),
  );
}

export function parseCase(folder: string, bytes: Buffer | undefined): Case {
  const file = join(folder, CASE_FILE);
  let data: unknown;
  try {
    data = JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    throw new UsageError(`${file} is not valid JSON: ${toLf((error as Error).message)}`);
  }
  const { success, output, issues } = v.safeParse(caseSchema, data);
  if (!success) throw new UsageError(`${file}: ${v.getDotPath(issues[0]) ?? 'the case'}: ${issues[0].message}`);
  return output;
}

export function writeCase(folder: string, data: Case): void {
  const isEmpty = (value: unknown): boolean =>
    typeof value === 'object' &&
    value !== null &&
    Object.values(value).every((item) => item === undefined || isEmpty(item));
  const text = JSON.stringify(data, (key, value) => (key !== 'files' && isEmpty(value) ? undefined : value), 2);
  rmSync(join(folder, CASE_FILE), { force: true });
  writeFileSync(join(folder, CASE_FILE), `${text}\n`);
}
