import { randomUUID } from 'node:crypto';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { type AnnotationProperties, error, info, setOutput, warning } from '@actions/core';
import { toJson } from '../cli/output.ts';
import type { MarkdownOptions } from '../report/markdown.ts';
import { textLines } from '../report/terminal.ts';
import { neutralise } from '../text/strings.ts';
import { ownFile } from './inputs.ts';

/** Just under GitHub's limits for one step, with room for the news of a push. */
const SUMMARY_BYTES = 1_000_000;
const MOST_ANNOTATIONS = 10;
const ANNOTATION_LENGTH = 4000;

export interface Annotation extends AnnotationProperties {
  message: string;
}

/** Prints foreign text. The runner looks for commands in every line, unless it is told to stop. */
export function log(text: string): void {
  const resume = randomUUID();
  info(`::stop-commands::${resume}\n${text.trimEnd()}\n::${resume}::`);
}

export function annotate(level: 'error' | 'warning', annotations: readonly Annotation[]): void {
  const shown = annotations.slice(0, annotations.length > MOST_ANNOTATIONS ? MOST_ANNOTATIONS - 1 : undefined);
  if (shown.length < annotations.length)
    shown.push({ message: `There are ${annotations.length - shown.length} more. See the job summary.` });
  for (const { message, title = 'patchplan', ...place } of shown) {
    const text = textLines(message.slice(0, ANNOTATION_LENGTH)).map(neutralise).join('\n');
    (level === 'error' ? error : warning)(text, { ...place, title });
  }
}

/** Shows the saved summary, after some news. Only the last step does so: GitHub may drop the summaries of the others. */
export function showSummary(news = ''): void {
  const { GITHUB_STEP_SUMMARY } = process.env;
  if (GITHUB_STEP_SUMMARY) appendFileSync(GITHUB_STEP_SUMMARY, news + readFileSync(ownFile('summary.md'), 'utf8'));
}

/** Hands a result to the job: as a whole report, as a summary cut to size, and as outputs. */
export function publish(result: object, render: (options: MarkdownOptions) => string, outputs: object): void {
  const [report, summary] = [ownFile('report.json'), ownFile('summary.md')];
  writeFileSync(report, toJson(result));
  writeFileSync(summary, render({ maxBytes: SUMMARY_BYTES, fullReport: report }));
  for (const [name, value] of Object.entries({ ...outputs, report, summary })) setOutput(name, value);
}
