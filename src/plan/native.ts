import * as v from 'valibot';
import { PlanError, type Problem } from '../model/errors.ts';
import type { Edit, FileEntry, Plan } from '../model/plan.ts';
import { strayIn } from './escapes.ts';
import { describeIssue, type Flaw, type Path } from './problems.ts';
import { type EditInput, type FileInput, type PlanInput, planSchema } from './schema.ts';

/** A plan's data, and what its text knows about it. */
export interface Parsed {
  data: unknown;
  /** The position of a value, or of the nearest one around it. */
  place?: (path: Path) => { line: number; column: number } | undefined;
  /** The objects whose new text was a bare YAML block. */
  bareBlocks?: ReadonlySet<object>;
  problems?: Problem[];
}

const MOST_PROBLEMS = 100;

function rhoEdit(kind: string, op: Record<string, unknown>): Edit {
  const text = (op.new_text ?? op.text) as string;
  if (kind === 'replace')
    return { kind: 'search', search: op.old_text as string, text, all: op.all === true, spacing: true };
  if (kind === 'insert_after') return { kind: 'insert', side: 'after', anchor: op.anchor as string, text };
  return {
    kind: 'range',
    from: (op.anchor ?? op.start_anchor) as string,
    to: (op.end_anchor ?? undefined) as string | undefined,
    text,
  };
}

/** The object that holds an edit's text: the edit itself, or a rho op nested in it. */
const bodyOf = (input: EditInput): [kind: string, body: object] =>
  'kind' in input
    ? [input.kind, input]
    : (Object.entries(input).find(([, value]) => typeof value === 'object') ?? ['', input]);

function toEdit(input: EditInput): Edit {
  if ('from' in input) return { kind: 'range', from: input.from, to: input.to ?? input.to_anchor, text: input.replace };
  if ('after' in input) return { kind: 'insert', side: 'after', anchor: input.after, text: input.insert };
  if ('before' in input) return { kind: 'insert', side: 'before', anchor: input.before, text: input.insert };
  if ('search' in input)
    return {
      kind: 'search',
      search: input.search,
      text: input.replace,
      all: input.all,
      nth: input.nth,
      eof: input.eof,
    };
  if ('from_anchor' in input)
    return { kind: 'range', from: input.from_anchor, to: input.to ?? input.to_anchor, text: input.replace };
  const [kind, body] = bodyOf(input);
  return rhoEdit(kind, body as Record<string, unknown>);
}

/** The rules between keys, which hold whatever else is wrong with the entry. */
function contradictions(file: FileInput, path: Path, isSound: boolean): Flaw[] {
  const flaws: Flaw[] = [];
  const edits = Array.isArray(file.edits) ? (file.edits as Record<string, unknown>[]) : [];
  const actions =
    Number(file.write !== undefined) +
    Number(file.delete === true) +
    Number(file.move !== undefined || edits.length > 0);
  if (actions > 1) flaws.push({ path, message: '`write` and `delete` take the whole file, so each must stand alone' });
  if (actions === 0 && isSound)
    flaws.push({ path, message: 'the entry does nothing; give it `edits`, `write`, `delete` or `move`' });
  edits.forEach((edit, index) => {
    const clash =
      edit?.all && edit.nth !== undefined
        ? '`all` or `nth`'
        : edit?.to_anchor !== undefined && edit.to !== undefined
          ? '`to` or `to_anchor`'
          : '';
    if (clash) flaws.push({ path: [...path, 'edits', index], message: `give ${clash}, not both` });
  });
  return flaws;
}

/** Widens one file's entry, or a bare list of entries or edits, to a whole plan. `depth` is how many keys that adds. */
function widen(data: unknown, name: string, path: string | undefined): { plan: unknown; depth: number } {
  const isEntry = (item: unknown): boolean =>
    typeof item === 'object' && item !== null && 'path' in item && !('files' in item);
  if (isEntry(data)) return { plan: { files: [data] }, depth: 2 };
  const onlyEdits = typeof data === 'object' && data !== null && 'edits' in data && !('files' in data);
  if (!Array.isArray(data) && !onlyEdits) return { plan: data, depth: 0 };
  if (Array.isArray(data) && (data.length === 0 || data.some(isEntry))) return { plan: { files: data }, depth: 1 };
  if (path === undefined)
    throw new PlanError(name, [
      { line: 1, message: 'these edits name no file; list them under `files` with a `path`, or pass --path' },
    ]);
  return onlyEdits
    ? { plan: { files: [{ ...data, path }] }, depth: 2 }
    : { plan: { files: [{ path, edits: data }] }, depth: 3 };
}

/** Checks the data of a YAML or JSON plan against the schema, and turns it into the pipeline's edits. */
export function toPlan(parsed: Parsed, name: string, path?: string): Plan {
  const { plan: data, depth } = widen(parsed.data, name, path);
  const place = (at: Path): { line: number; column: number } | undefined => parsed.place?.(at.slice(depth));
  const flaws = (v.safeParse(planSchema, data).issues ?? []).slice(0, MOST_PROBLEMS).flatMap(describeIssue);
  const input = data as PlanInput;
  if (Array.isArray(input?.files)) {
    const flawed = new Set(flaws.map((flaw) => flaw.path[1]));
    input.files.forEach((file, index) => {
      if (typeof file === 'object' && file !== null)
        for (const flaw of contradictions(file, ['files', index], !flawed.has(index))) flaws.push(flaw);
    });
  }
  const problems = [
    ...(parsed.problems ?? []),
    ...flaws.slice(0, MOST_PROBLEMS).map((flaw) => ({ ...place(flaw.path), message: flaw.message })),
  ];
  if (problems.length > 0) {
    throw new PlanError(
      name,
      problems
        .sort((a, b) => (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0))
        .slice(0, MOST_PROBLEMS),
    );
  }

  const withOptions = (edit: EditInput): Edit => {
    const result = toEdit(edit);
    if (edit.verbatim) result.verbatim = true;
    if (edit.indent ?? input.indent) result.matchIndent = true;
    if (parsed.bareBlocks?.has(bodyOf(edit)[1])) result.bareBlock = true;
    const stray = strayIn(result.text);
    if (stray) result.stray = stray;
    return result;
  };
  const files = input.files.map((file): FileEntry => {
    const edits = file.edits?.map(withOptions);
    if (file.verbatim) for (const edit of edits ?? []) edit.verbatim = true;
    const { path, write, move, verbatim } = file;
    const stray = write === undefined ? undefined : strayIn(write);
    return {
      path,
      base: file.base?.toLowerCase(),
      edits,
      write,
      delete: file.delete || undefined,
      move,
      verbatim,
      stray,
    };
  });

  let paths: Map<FileEntry | Edit, Path> | undefined;
  const lineOf = (item: FileEntry | Edit): number | undefined => {
    paths ??= new Map(
      files.flatMap((file, i): [FileEntry | Edit, Path][] => [
        [file, ['files', i]],
        ...(file.edits ?? []).map((edit, j): [Edit, Path] => [edit, ['files', i, 'edits', j]]),
      ]),
    );
    const at = paths.get(item);
    return at && place(at)?.line;
  };
  return { name, message: input.message, base: input.base?.toLowerCase(), files, lineOf };
}
