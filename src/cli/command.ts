import { parseArgs } from 'node:util';
import { UsageError } from '../model/errors.ts';
import { print } from './output.ts';

export interface Flag {
  help: string;
  short?: string;
  /** The name of its value in the help. A flag without one is a switch. */
  value?: string;
  multiple?: true;
}

type Values<F extends Record<string, Flag>> = {
  [K in keyof F]?: F[K] extends { multiple: true } ? string[] : F[K] extends { value: string } ? string : boolean;
};

export interface Command {
  /** Takes the arguments after the command's name, and returns the exit status. */
  run: (args: string[]) => Promise<number>;
}

export interface Definition<F extends Record<string, Flag>> {
  usage: string;
  summary: string;
  flags: F;
  run: (values: Values<F>, operands: string[]) => Promise<number>;
}

function helpOf({ usage, summary, flags }: Omit<Definition<Record<string, Flag>>, 'run'>): string {
  const rows = Object.entries(flags).map(
    ([name, { short, value, help }]) =>
      [`${short ? `-${short}, ` : '    '}--${name}${value ? ` ${value}` : ''}`, help] as const,
  );
  const width = Math.max(0, ...rows.map(([flag]) => flag.length));
  return `Usage: patchplan ${usage}\n\n${summary}\n${rows.map(([flag, help]) => `\n  ${flag.padEnd(width)}  ${help}`).join('')}\n`;
}

export function defineCommand<const F extends Record<string, Flag>>(definition: Definition<F>): Command {
  const options = Object.fromEntries(
    Object.entries<Flag>({ ...definition.flags, help: { help: '', short: 'h' } }).map(
      ([name, { short, value, multiple = false }]) => [
        name,
        { type: value ? ('string' as const) : ('boolean' as const), multiple, ...(short && { short }) },
      ],
    ),
  );
  return {
    async run(args: string[]): Promise<number> {
      let parsed: ReturnType<typeof parseArgs>;
      try {
        parsed = parseArgs({ args, options, allowPositionals: true });
      } catch (error) {
        const cause = (error as Error).message.replace(/\. To specify a positional.*/s, '').replace(/\.$/, '');
        throw new UsageError(`${cause}. See \`patchplan ${definition.usage.split(' ')[0]} --help\`.`);
      }
      if (!parsed.values.help) return definition.run(parsed.values as Values<F>, parsed.positionals);
      print(helpOf(definition));
      return 0;
    },
  };
}

export function oneOf<const T extends string>(
  flag: string,
  value: string | undefined,
  choices: readonly T[],
): T | undefined {
  if (value === undefined || choices.includes(value as T)) return value as T | undefined;
  throw new UsageError(`${flag} must be one of ${choices.join(', ')}; it is ${JSON.stringify(value)}.`);
}

export function wholeNumber(flag: string, value: string | undefined, least = 0): number | undefined {
  if (value === undefined) return undefined;
  if (/^\d{1,9}$/.test(value) && Number(value) >= least) return Number(value);
  throw new UsageError(
    `${flag} must be a whole number${least > 0 ? ` from ${least} up` : ''}; it is ${JSON.stringify(value)}.`,
  );
}

export const POLICY_FLAGS = {
  allow: { value: 'GLOB', multiple: true, help: 'Open up ignored or protected paths that match' },
  deny: { value: 'GLOB', multiple: true, help: 'Refuse paths that match' },
} as const;
