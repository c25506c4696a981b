import { UsageError } from '../../model/errors.ts';
import { undoLastRun } from '../../pipeline/undo.ts';
import { openWorkspace } from '../../snapshot/workspace.ts';
import { defineCommand } from '../command.ts';
import { interruptibly, printReport } from '../output.ts';

export const undo = defineCommand({
  usage: 'undo [options]',
  summary: "Restores the last run's files, unless they have changed since. Run it again to go further back.",
  flags: { json: { help: 'Print the report as JSON' } },
  async run({ json }, operands): Promise<number> {
    if (operands.length > 0) throw new UsageError('undo takes no paths: it reverts the whole of the last run.');
    const workspace = await openWorkspace();
    return printReport(await interruptibly((hooks) => undoLastRun(workspace, hooks)), { json });
  },
});
