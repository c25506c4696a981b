import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROMPT, REFUSAL_CODES } from '../../src/index.ts';
import { PROJECT, repo, Sandbox } from '../support/sandbox.ts';

const example = (language) => new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, 's').exec(PROMPT)[1];
const shown = example('text');
const source = shown.replace(/^==.*\n/, '').replace(/^\w+:\w+│ /gm, '');

test('the command prints the prompt, which is short', () => {
  expect(new Sandbox().run(['prompt'])).toEqual({ status: 0, stdout: PROMPT, stderr: '' });
  expect(PROMPT.length).toBeLessThan(4000);
});

test('each refusal code has one piece of advice', () => {
  const rows = PROMPT.split('## Refusals')[1].matchAll(/^- ([a-z, -]+): \S.{10}/gm);
  expect([...rows].flatMap(([, codes]) => codes.split(', ')).sort()).toEqual(REFUSAL_CODES.toSorted());
});

test('the listing is what cat prints, and the plan applies to it', () => {
  const box = repo({ 'src/retry.js': source });
  expect(box.run(['cat', 'src/retry.js']).stdout).toBe(shown);
  expect(box.run(['apply', '-', '--require-base'], { input: example('yaml') }).status).toBe(0);
  expect(box.files()).toEqual({
    'src/index.js': "export { retry } from './retry.js';\n",
    'src/retry.js': `export function retry(task, tries = 3) {
  if (tries < 1) throw new RangeError('tries');
  for (let i = 0; i < tries; i++) {
    const result = task(i);
    if (result.ok) return result;
  }
}
`,
  });
});

test('the commands that the prompt and the AGENTS.md snippet name all run', () => {
  const manual = readFileSync(join(PROJECT, 'specs/agents.md'), 'utf8');
  const text = PROMPT + /```markdown\n(.*?)```/s.exec(manual)[1];
  const commands = [...text.matchAll(/`patchplan ([^`]+)`/g)].map(([, command]) => command);
  const box = repo({ 'src/retry.js': source + '\n'.repeat(60) });
  expect(commands.length).toBeGreaterThan(5);
  for (const command of [...commands, `cat PATH ${/`(--from[^`]+)`/.exec(text)[1]}`]) {
    const args = command.replace('PATH', 'src/retry.js').replace('PATTERN', 'task').split(' ');
    expect(box.run(args, { input: '{"path": "new", "write": ""}' }), command).toMatchObject({ status: 0 });
  }
});
