import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { change, checkout, planOf, runAction } from '../action/job.ts';
import { repo } from '../support/sandbox.ts';

const NAMES = [
  '<img src=x onerror=alert(1)>',
  '<h1>big',
  '[link](x) ![image](x)',
  'a|b|c',
  '`tick` ``',
  '*em* __strong__ ~~gone~~',
  'www.example.com',
  'name@example.com',
  '&lt;b&gt; &#60;b&#62;',
];
const TEXT = [
  'one',
  '```',
  '<h1>a</h1>',
  '`'.repeat(300),
  '<h1>b</h1>',
  '</details></pre>',
  '~~~',
  'http://example.com',
  '',
];

test("GitHub's parser finds nothing live in a summary of hostile names and text", async () => {
  const text = TEXT.join('\n');
  const files = Object.fromEntries(NAMES.flatMap((name) => [`in/${name}`, `out/${name}`]).map((path) => [path, text]));
  const { box } = checkout(repo({ ...files, 'check.js': `console.log(${JSON.stringify(text)}); process.exit(1)` }));
  const edits = NAMES.flatMap((name) => [change(`in/${name}`, 'one'), change(`out/${name}`, '<h1>c</h1>')]);
  const plan = planOf(...edits, change('x\n\n# heading\n', 'x'), change('http://example.com/a\\|b', 'x'));
  const extensions = ['table', 'autolink', 'strikethrough', 'footnotes', 'tasklist'].flatMap((name) => ['-e', name]);
  for (const check of ['', 'node check.js # <b>']) {
    const { summary } = await runAction(box, { plan, check, 'dry-run': !check });
    const html = execFileSync('cmark-gfm', ['--unsafe', ...extensions], { input: summary, encoding: 'utf8' });
    const own = /^(h2|h3|p|table|thead|tbody|tr|th|td|code|span|strong|pre|details|summary)$/;
    expect([...html.matchAll(/<(\w+)/g)].map(([, tag]) => tag).filter((tag) => !own.test(tag))).toEqual([]);
    expect(html.match(/<td>/g)).toHaveLength(3 * (edits.length + 2));
    expect(html.match(/<\/details>/g)?.length).toBe(check ? undefined : NAMES.length);
  }
});
