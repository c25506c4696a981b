import { setOutput } from '@actions/core';
import { interruptibly } from '../cli/output.ts';
import { applyPlans } from '../pipeline/apply.ts';
import { exitStatus, makeReport } from '../report/report.ts';
import { INBOX } from '../snapshot/inbox.ts';
import { missingIdentity, openCheckout, readyCheckout } from './checkout.ts';
import { withoutSecrets } from './credentials.ts';
import type { Inputs } from './inputs.ts';
import { loadPlans } from './plans.ts';
import type { Push } from './push.ts';
import { publishReport } from './report.ts';
import { annotate, showSummary } from './runner.ts';

const HELD_BACK = 'The commit is not pushed, because some files were rejected. Set push-partial to push it anyway.';

/** Applies the plans and reports. A commit that is due to be pushed is left for the next step, which has the token. */
export async function apply(inputs: Inputs): Promise<number> {
  const workspace = await openCheckout(inputs);
  const { root } = workspace;
  const plans = loadPlans(inputs, workspace);
  if (plans.length === 0) {
    publishReport(makeReport([], { notes: [`No plan was given, and the inbox, ${INBOX}/, has none.`] }), false);
    showSummary();
    return 0;
  }
  const branch = await readyCheckout(root, inputs);
  const identity = inputs.options.commit ? await missingIdentity(root) : {};
  Object.assign(process.env, identity);
  const checkEnv = Object.fromEntries(['SSH_AUTH_SOCK', ...Object.keys(identity)].map((name) => [name, undefined]));
  const report = await withoutSecrets(() =>
    interruptibly(({ signal }) => applyPlans(workspace, plans, { ...inputs.options, checkEnv, signal })),
  );

  const status = exitStatus(report);
  const fails = status > 1 || (status === 1 && inputs.failOnRejection);
  const due = inputs.push && branch && report.commit ? { root, branch, commit: report.commit } : undefined;
  const pushes = due && (status === 0 || (status === 1 && inputs.pushPartial));
  if (due && !pushes) {
    report.notes = [...(report.notes ?? []), HELD_BACK];
    annotate('warning', [{ message: HELD_BACK }]);
  }
  publishReport(report, fails);
  if (pushes) setOutput('push', due satisfies Push);
  else showSummary();
  return fails ? status : 0;
}
