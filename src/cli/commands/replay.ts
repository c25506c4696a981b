import { UsageError } from '../../model/errors.ts';
import { replayCases } from '../../replay/replay.ts';
import { painter } from '../../report/terminal.ts';
import { defineCommand } from '../command.ts';
import { print, toJson, usesColour } from '../output.ts';

export const replay = defineCommand({
  usage: 'replay [DIR] [options]',
  summary: 'Runs the recorded cases under DIR, or under the current folder, and compares verdicts, reasons and bytes.',
  flags: {
    update: { help: 'Rewrite the expectations that differ' },
    json: { help: 'Print the results as JSON' },
  },
  async run({ update, json }, [folder = '.', ...others]): Promise<number> {
    if (others.length > 0) throw new UsageError('replay takes one folder.');
    const cases = await replayCases(folder, { update });
    const count = (status: string): number => cases.filter((result) => result.status === status).length;
    const paint = painter(usesColour(1));
    const lines = cases
      .filter(({ status }) => status !== 'passed')
      .flatMap(({ name, status, differences }) => [
        `${paint(status === 'failed' ? 'red' : 'yellow', status)} ${paint('bold', name)}`,
        ...differences.map((line) => `  ${paint(undefined, line)}`),
        '',
      ]);
    lines.push(`${count('passed')} passed, ${count('failed')} failed${update ? `, ${count('updated')} updated` : ''}`);
    print(json ? toJson({ version: 1, cases }) : `${lines.join('\n')}\n`);
    return count('failed') > 0 ? 1 : 0;
  },
});
