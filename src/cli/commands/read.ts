import { SCHEMES } from '../../anchors/schemes.ts';
import { UsageError } from '../../model/errors.ts';
import { catFiles } from '../../read/cat.ts';
import { grepFiles } from '../../read/grep.ts';
import type { Reading } from '../../read/reader.ts';
import { renderShown, type ShowOptions, toView } from '../../read/render.ts';
import { openWorkspace } from '../../snapshot/workspace.ts';
import { neutralise } from '../../text/strings.ts';
import { defineCommand, oneOf, POLICY_FLAGS, wholeNumber } from '../command.ts';
import { jsonPieces, print, printError, printPieces } from '../output.ts';

const SHOW_FLAGS = {
  scheme: { value: 'NAME', help: 'The anchor scheme: vis (the default) or rho' },
  json: { help: 'Print JSON' },
  ...POLICY_FLAGS,
} as const;

const schemeOf = (name: string | undefined): ShowOptions['scheme'] =>
  SCHEMES[oneOf('--scheme', name, ['vis', 'rho']) ?? 'vis'];

function printReading({ files, refused, notes }: Reading, json: boolean | undefined, options: ShowOptions): void {
  const views = (): object[] => files.map((file) => toView(file, options.scheme));
  if (json) printPieces(jsonPieces({ files: views(), ...(refused.length > 0 && { refused }) }));
  else for (const [at, file] of files.entries()) print(`${at > 0 ? '\n' : ''}${renderShown(file, options)}`);
  for (const text of [...refused.map(({ path, code, message }) => `${path}: ${code}: ${message}`), ...notes])
    printError(`patchplan: ${neutralise(text)}\n`);
}

export const cat = defineCommand({
  usage: 'cat PATH… [options]',
  summary: 'Shows files as anchored lines, under a header with the path and its base.',
  flags: {
    from: { value: 'A', help: 'Start at this line number or anchor' },
    to: { value: 'B', help: 'End at this line number or anchor' },
    ...SHOW_FLAGS,
  },
  async run({ from, to, scheme, json, allow, deny }, paths): Promise<number> {
    if (paths.length === 0) throw new UsageError('Name a file to show.');
    const options = { scheme: schemeOf(scheme) };
    const reading = await catFiles(await openWorkspace(), paths, { cwd: '.', from, to, allow, deny });
    printReading(reading, json, options);
    return reading.refused.length > 0 ? 1 : 0;
  },
});

export const grep = defineCommand({
  usage: 'grep PATTERN [PATH…] [options]',
  summary:
    'Shows the lines that match a JavaScript regular expression, anchored. Skips what git ignores. Exits 1 with no hit.',
  flags: {
    'fixed-strings': { short: 'F', help: 'Take the pattern as text' },
    'ignore-case': { short: 'i', help: 'Ignore case' },
    context: { short: 'C', value: 'N', help: 'Show N lines around each hit' },
    'before-context': { short: 'B', value: 'N', help: 'Show N lines above each hit' },
    'after-context': { short: 'A', value: 'N', help: 'Show N lines below each hit' },
    glob: { short: 'g', value: 'GLOB', multiple: true, help: 'Search only matching files; !GLOB leaves files out' },
    ...SHOW_FLAGS,
  },
  async run(flags, [pattern, ...paths]): Promise<number> {
    if (pattern === undefined) throw new UsageError('Give a pattern to search for.');
    const context = wholeNumber('--context', flags.context);
    const options = { scheme: schemeOf(flags.scheme), windows: true };
    const reading = await grepFiles(await openWorkspace(), pattern, paths, {
      cwd: '.',
      fixed: flags['fixed-strings'],
      ignoreCase: flags['ignore-case'],
      before: wholeNumber('--before-context', flags['before-context']) ?? context,
      after: wholeNumber('--after-context', flags['after-context']) ?? context,
      globs: flags.glob,
      allow: flags.allow,
      deny: flags.deny,
    });
    printReading(reading, flags.json, options);
    return reading.files.length === 0 || reading.refused.length > 0 ? 1 : 0;
  },
});
