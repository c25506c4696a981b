import { jsonSchema } from '../../library/schemas.ts';
import { defineCommand, oneOf } from '../command.ts';
import { print, toJson } from '../output.ts';

export const schema = defineCommand({
  usage: 'schema [plan | report]',
  summary: 'Prints the JSON Schema of plans, or of reports.',
  flags: {},
  async run(_, [kind]): Promise<number> {
    print(toJson(jsonSchema(oneOf('The schema', kind, ['plan', 'report']))));
    return 0;
  },
});
