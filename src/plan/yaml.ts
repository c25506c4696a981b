import { isMap, isScalar, isSeq, type Node, type YAMLError } from 'yaml';
import { PlanError, type Problem } from '../model/errors.ts';
import { inMib, LIMITS } from '../model/limits.ts';
import { positionsIn } from '../text/positions.ts';
import { parseDocuments } from '../text/yaml.ts';
import type { Parsed } from './native.ts';
import type { Path } from './problems.ts';
import { AS_TYPED, Converter, READS_TAG, TOO_DEEP } from './yaml-data.ts';

const BLOCK_DEPTH = 'if a block starts deeper than it goes on, write |2';

const HINTS: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'YAML cannot be indented with tabs; use spaces, and keep tabs for the text itself',
  BLOCK_AS_IMPLICIT_KEY: `a value holds ": ", or a line is indented wrongly; ${AS_TYPED}`,
  MULTILINE_IMPLICIT_KEY: `this line is not \`key: value\`; ${AS_TYPED}, and ${BLOCK_DEPTH}`,
  BAD_INDENT: `this line is not level with its neighbours, or a bracket above is not closed; ${BLOCK_DEPTH}`,
  BAD_SCALAR_START: `YAML reserves the first character of this value; ${AS_TYPED}`,
  UNEXPECTED_TOKEN: `YAML reads the quotes, brackets or dash here as its own; put the whole text in single quotes, or in a | block`,
  TAG_RESOLVE_FAILED: READS_TAG,
  BAD_ALIAS: `YAML reads a leading * or & as an alias or an anchor; ${AS_TYPED}`,
  BAD_DQ_ESCAPE: 'in double quotes a backslash starts an escape; use single quotes, or a | block',
};

const OVER_LIMIT = {
  nesting: TOO_DEEP,
  yamlTokens: `a YAML plan may have at most ${LIMITS.yamlTokens / 1e6} million tokens; split it, or use JSON`,
};

function hintFor({ code, message, pos }: YAMLError, text: string): string {
  const line = text.slice(text.lastIndexOf('\n', pos[0]) + 1, pos[0] + 200).split('\n')[0]!;
  if (/^[\s-]*\u00a0|:\u00a0/.test(line)) return 'this line has a no-break space where YAML needs a plain one';
  return HINTS[code] ?? `not valid YAML: ${message}`;
}

function offsetOf(root: unknown, path: Path): number {
  let node = root;
  let offset = (root as Node | null)?.range?.[0] ?? 0;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    node = isSeq(node) ? node.items[key as number] : pair?.value;
    offset = ((pair?.key ?? node) as Node | undefined)?.range?.[0] ?? offset;
  }
  return offset;
}

export function parseYaml(text: string, name: string): Parsed {
  if (text.length > LIMITS.yamlBytes)
    throw new PlanError(name, [
      { message: `a YAML plan may be at most ${inMib(LIMITS.yamlBytes)}; split it, or use JSON` },
    ]);
  const position = positionsIn(text);
  const located = (found: [number, string][]): Problem[] =>
    found.map(([offset, message]) => ({ ...position(offset), message }));
  // The failsafe schema reads every scalar as text.
  const documents = parseDocuments(text, LIMITS, { schema: 'failsafe' });
  if (!Array.isArray(documents)) throw new PlanError(name, located([[documents.offset, OVER_LIMIT[documents.limit]]]));
  const errors = documents.flatMap((document) => [
    ...document.errors,
    ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED'),
  ]);
  if (errors.length > 0) {
    const found = new Map<number, Problem>();
    for (const problem of located(errors.slice(0, 100).map((error) => [error.pos[0], hintFor(error, text)]))) {
      if (!found.has(problem.line!)) found.set(problem.line!, problem);
    }
    throw new PlanError(name, [...found.values()]);
  }
  const [root, second] = documents
    .map(({ contents }) => contents)
    .filter((node) => node && !(isScalar(node) && !node.value));
  if (second) {
    throw new PlanError(
      name,
      located([
        [second.range![0], 'a second YAML document starts here; merge the `files` lists, or save each plan by itself'],
      ]),
    );
  }
  const converter = new Converter(text);
  const data = converter.convertAll(root);
  const problems = located(converter.problems);
  if (converter.gaveUp) throw new PlanError(name, problems.slice(-1));
  return { data, place: (path) => position(offsetOf(root, path)), bareBlocks: converter.bareBlocks, problems };
}
