import { isAbsolute } from 'node:path';
import { renderMarkdown } from '../report/markdown.ts';
import { refusalsOf } from '../report/report.ts';
import type { Report } from '../report/schema.ts';
import { renderError, renderTerminal } from '../report/terminal.ts';
import { neutralise } from '../text/strings.ts';
import { INLINE } from './plans.ts';
import { type Annotation, annotate, log, publish } from './runner.ts';

/** Only a plan in the repository has lines that GitHub can show. Any other is named in the message. */
function onPlan(plan: string, line: number | undefined, title: string, message: string): Annotation {
  if (plan !== INLINE && !isAbsolute(plan)) return { title, message, file: plan, startLine: line };
  return { title, message: `${message}\n(in ${plan}${line ? `, line ${line}` : ''})` };
}

function annotationsOf({ error, check, files }: Report): Annotation[] {
  if (error?.problems) return error.problems.map(({ plan, line, message }) => onPlan(plan, line, error.code, message));
  if (error) return [{ message: error.message }];
  const ofFiles = files.flatMap((file) =>
    refusalsOf(file)
      .filter(({ code }) => code !== 'check-failed')
      .map(({ code, message, line, lines = [] }) =>
        onPlan(file.plan, line, code, [neutralise(`${file.path}: ${message}`), ...lines].join('\n')),
      ),
  );
  if (check?.passed !== false) return ofFiles;
  return [{ title: 'check-failed', message: 'The check failed, so the run is rolled back.' }, ...ofFiles];
}

/** Shows a run in the log, the annotations and the outputs, and saves its summary. */
export function publishReport(report: Report, fails: boolean): void {
  log(renderTerminal(report, { colour: true, diffs: report.dryRun }) + renderError(report, { colour: true }));
  annotate(fails ? 'error' : 'warning', annotationsOf(report));
  publish(report, (options) => renderMarkdown(report, options), { ...report.counts, commit: report.commit ?? '' });
}
