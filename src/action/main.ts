// The Action's three steps. They are separate processes so that the one which runs the check never has a token.
import { asFault, UsageError } from '../model/errors.ts';
import { exitStatus, faultOf, makeReport, usageReport } from '../report/report.ts';
import { apply } from './apply.ts';
import { openCheckout } from './checkout.ts';
import { fetchBases } from './history.ts';
import { readInputs, saveInputs } from './inputs.ts';
import { loadPlans } from './plans.ts';
import { push } from './push.ts';
import { replay } from './replay.ts';
import { publishReport } from './report.ts';
import { annotate, showSummary } from './runner.ts';

async function prepare(): Promise<number> {
  saveInputs();
  try {
    const inputs = readInputs();
    if (inputs.replay) return 0;
    const workspace = await openCheckout(inputs);
    if (workspace.repository?.shallow) await fetchBases(workspace.root, loadPlans(inputs, workspace));
  } catch (error) {
    // The next step meets a bad input or plan again, and reports it. A base that is still missing is refused there.
    if (!(error instanceof UsageError))
      annotate('warning', [{ message: `The history for the plans could not be fetched: ${asFault(error).message}` }]);
  }
  return 0;
}

async function run(): Promise<number> {
  try {
    const inputs = readInputs();
    return await (inputs.replay ? replay(inputs.cwd, inputs.replay) : apply(inputs));
  } catch (error) {
    const report =
      error instanceof UsageError ? usageReport(error) : makeReport([], { error: faultOf(asFault(error)) });
    publishReport(report, true);
    showSummary();
    return exitStatus(report);
  }
}

const STEPS: Record<string, () => Promise<number>> = {
  prepare,
  run,
  push: () => push(JSON.parse(process.env.PATCHPLAN_PUSH!)),
};

STEPS[process.argv[2]!]!()
  .catch((error: Error) => {
    annotate('error', [{ message: `Internal error: ${error.stack}` }]);
    return 3;
  })
  .then((status) => {
    process.exitCode = status;
  });
