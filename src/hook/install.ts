import { createHash } from 'node:crypto';
import { chmodSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { UsageError } from '../model/errors.ts';
import { INBOX } from '../snapshot/inbox.ts';

/** Text as one word of a POSIX shell, which git uses for hooks on every system. */
export const shellWord = (text: string): string =>
  /^[\w./=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

const shellPath = (path: string): string => shellWord(path.replaceAll(sep, '/'));

/** The checksum tells a hook that is still as it was written from one that the user has added to. */
function signed(body: string): string {
  const sum = createHash('sha1').update(body).digest('hex').slice(0, 12);
  return `#!/bin/sh\n# Written by \`patchplan hook install\` (${sum}).\n${body}`;
}

const isUntouched = (text: string): boolean => text === signed(text.split('\n').slice(2).join('\n'));

/** Node starts only when the inbox has staged changes. PATH stands in for a Node or a patchplan that has moved. */
const bodyOf = (program: string, command: string): string => `if ! git diff --cached --quiet -- ${INBOX}; then
  node=${shellPath(process.execPath)}
  program=${shellPath(program)}
  [ -x "$node" ] || node=node
  if [ -f "$program" ]; then
    "$node" "$program" ${command} || exit
  elif command -v patchplan >/dev/null; then
    patchplan ${command} || exit
  else
    printf 'patchplan is no longer at %s. Run "patchplan hook install" again, or remove %s.\\n' "$program" "$0" >&2
    exit 3
  fi
fi
`;

/** Writes a pre-commit hook that runs `program hook` with some flags. Returns its path. */
export function installHook(hooksDir: string, program: string, flags: readonly string[]): string {
  const file = join(hooksDir, 'pre-commit');
  const command = ['hook', ...flags].map(shellWord).join(' ');
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (stats && !(stats.isFile() && isUntouched(readFileSync(file, 'utf8'))))
    throw new UsageError(
      `There is another hook at ${file}, and it is left as it is. Add this line near its top:\n` +
        `  ${shellPath(process.execPath)} ${shellPath(program)} ${command} || exit\n` +
        'If husky, lefthook or pre-commit wrote it, use the recipe in specs/hook.md instead.',
    );
  mkdirSync(hooksDir, { recursive: true });
  writeFileSync(file, signed(bodyOf(program, command)), { flag: stats ? 'w' : 'wx' });
  chmodSync(file, 0o755);
  return file;
}
