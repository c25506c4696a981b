import { UsageError } from '../../model/errors.ts';
import { PROMPT } from '../../prompt/prompt.ts';
import { defineCommand } from '../command.ts';
import { print } from '../output.ts';

export const prompt = defineCommand({
  usage: 'prompt',
  summary: 'Prints instructions that teach a model to read files, write a plan and recover from each refusal.',
  flags: {},
  async run(_, operands): Promise<number> {
    if (operands.length > 0) throw new UsageError('prompt takes no arguments.');
    print(PROMPT);
    return 0;
  },
});
