import { spawn } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'yaml';
import { PROJECT, repo, Sandbox, tempFolder } from '../support/sandbox.ts';

export const ACTION = parse(readFileSync(join(PROJECT, 'action.yml'), 'utf8'));
export const JOB_TOKEN = 'the-job-token';

/** A bare remote made from a repository, and a checkout of it at depth 1 with no identity. */
export function checkout(source = repo({ 'a.txt': 'one\n', 'b.txt': 'two\n' })) {
  const [remote, box] = [new Sandbox(), new Sandbox()];
  remote.git('clone', '-q', '--bare', source.root, '.');
  box.git('clone', '-q', '--depth=1', '--branch=main', pathToFileURL(remote.root).href, '.');
  return { remote, box };
}

export const change = (path: string, search: string, replace = 'new') => ({ path, edits: [{ search, replace }] });
export const planOf = (...files: object[]) => JSON.stringify({ message: 'Change it', files }, null, 2);

/** The commands that a runner would obey in a log. */
export function commandsIn(log: string) {
  const commands: string[] = [];
  let resume: string | undefined;
  for (const line of log.split(/\r\n|\r|\n/)) {
    if (resume) resume = line === resume ? undefined : resume;
    else if (line.startsWith('::stop-commands::')) resume = `::${line.slice(17)}::`;
    else if (/^\s*::|##\[/.test(line)) commands.push(line);
  }
  return commands;
}

/** Runs the steps of action.yml that follow the build, with the variables that it gives each. */
export async function runAction(box, given: Record<string, unknown> = {}, jobEnv = {}) {
  const home = tempFolder();
  cpSync(join(PROJECT, 'dist/action.cjs'), join(home, 'dist/action.cjs'));
  const [output, summary, config] = ['output', 'step-summary', 'gitconfig'].map((name) => join(home, name));
  for (const file of [output, summary, config]) writeFileSync(file, '');
  const outputs = () =>
    Object.fromEntries(
      [...readFileSync(output, 'utf8').matchAll(/^(\w+)<<(.+)\r?\n(.*)\r?\n\2/gm)].map((match) => [match[1], match[3]]),
    );
  const evaluate = (expression: string) => {
    const [, context, name] = /(\w+)\.(?:.*\.)?([\w-]+)/.exec(expression)!;
    if (context === 'inputs') return String(given[name] ?? ACTION.inputs[name].default ?? '');
    return context === 'github' ? JOB_TOKEN : { home, ...outputs() }[name];
  };
  let [status, log] = [0, ''];
  for (const step of ACTION.runs.steps.slice(1)) {
    if (step.id === 'push' ? !outputs().push : status !== 0) continue;
    const env = {
      ...process.env,
      GIT_CONFIG_GLOBAL: config,
      GITHUB_WORKSPACE: box.root,
      GITHUB_OUTPUT: output,
      GITHUB_STEP_SUMMARY: summary,
      ...jobEnv,
      ...Object.fromEntries(Object.entries<string>(step.env).map(([name, value]) => [name, evaluate(value)])),
    };
    const child = spawn(process.execPath, [join(home, 'dist/action.cjs'), step.id], { cwd: box.root, env });
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text) => {
        log += text;
      });
    status = (await new Promise<number>((resolve) => child.on('close', resolve))) || status;
  }
  const report = JSON.parse(readFileSync(outputs().report, 'utf8'));
  return { status, log, commands: commandsIn(log), outputs: outputs(), report, summary: readFileSync(summary, 'utf8') };
}
