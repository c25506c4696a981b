import { relative, resolve, sep } from 'node:path';
import { CASE_FILE } from '../replay/case.ts';
import { replayCases } from '../replay/replay.ts';
import { Budget, code, fenced, type MarkdownOptions } from '../report/markdown.ts';
import { neutralise } from '../text/strings.ts';
import { annotate, log, publish, showSummary } from './runner.ts';

export async function replay(cwd: string, folder: string): Promise<number> {
  const cases = (await replayCases(resolve(cwd, folder))).map((result) => ({
    ...result,
    name: relative(cwd, result.name).replaceAll(sep, '/') || '.',
  }));
  const failed = cases.filter(({ status }) => status === 'failed');
  const counts = { passed: cases.length - failed.length, failed: failed.length };
  const total = `${counts.passed} passed, ${counts.failed} failed`;
  const lines = failed.flatMap(({ name, differences }) => [
    `failed ${name}`,
    ...differences.map((line) => `  ${line}`),
  ]);
  log([...lines, total].map(neutralise).join('\n'));
  annotate(
    'error',
    failed.map(({ name, differences }) => ({
      title: 'The replay differs',
      file: `${name}/${CASE_FILE}`,
      message: differences.join('\n'),
    })),
  );
  const render = (options: MarkdownOptions): string => {
    const budget = new Budget(options);
    const blocks = budget.fit(failed.map(({ name, differences }) => `❌ ${code(name)}\n\n${fenced(differences)}`));
    return `## patchplan replay: ${total}\n\n${budget.notice}${blocks}`;
  };
  publish({ version: 1, cases }, render, counts);
  showSummary();
  return failed.length > 0 ? 1 : 0;
}
