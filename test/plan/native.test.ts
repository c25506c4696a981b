import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { applyToText, PlanError } from '../../src/index.ts';
import { readPlan } from '../../src/plan/read.ts';
import { anchorOf } from '../support/sandbox.ts';

const withEdit = (edit: string) =>
  `files:\n  - path: a.txt\n    edits:\n      - ${edit.replaceAll('\n', '\n        ')}\n`;
const textOf = (value: string) => readPlan(withEdit(`search: x\nreplace: ${value}`)).files[0].edits[0].text;

function problemsOf(input, options = {}) {
  try {
    readPlan(input, options);
  } catch (error) {
    if (error instanceof PlanError)
      return error.problems.map(({ line, column, message }) => `${line}:${column} ${message}`);
    throw error;
  }
  return [];
}

describe('YAML does not change the text', () => {
  test.each(['2.10', 'no', '1234567', '0x10', '1e3', 'true', '2027-01-02', '007', 'a#b'])(
    '%s stays as typed',
    (value) => {
      expect(textOf(value)).toBe(value);
    },
  );

  test('a message may have a comment after it, but is not cut at a number sign', () => {
    const files = '\nfiles: [{ path: a, write: x }]';
    expect(readPlan(`message: Retry # why${files}`).message).toBe('Retry');
    expect(problemsOf(`message: Fix #12${files}`)[0]).toContain('cut `message` short');
  });

  test('a base and an anchor of digits stay text', () => {
    const plan = readPlan(
      'base: 1234567\nfiles:\n  - { path: 10, base: 0012345, edits: [{ from: 12:100, replace: 5 }] }\n',
    );
    expect(plan).toMatchObject({
      base: '1234567',
      files: [{ path: '10', base: '0012345', edits: [{ from: '12:100', text: '5' }] }],
    });
  });

  test.each([
    ['', 'has no value'],
    ['null', 'has no value'],
    ['~', 'has no value'],
    ['x = 1 # note', 'cut `replace` short'],
    ['#include <a>', 'short at the #|has no value'],
    ['[a, b]', 'put it in quotes'],
    ['{ a }', 'put it in quotes'],
    ['&mut x', 'leading &'],
    ['*ptr', 'leading \\*'],
    ['!ready now', 'leading !'],
    ['! ready', 'leading !'],
    ['a: b', 'holds ": "'],
    ['@Override', 'reserves'],
    ['"use strict";', 'single quotes'],
    ['* item', 'leading \\*'],
    ['|', 'is empty'],
    ['|\n    a()\n  #endif', 'as a comment'],
    ['>\n  const result = await fetchAll(url); // retried by the caller\n  go();', 'join the lines'],
    ['const result = await fetchEverything(urlOfTheFirstPage, options);\n  return result;', 'join the lines'],
    ['>\n  if (response.status === 200 && response.headers.has(nameOfTheHeader)) {\n  go(); }', 'join the lines'],
    ['"C:\\dir"', 'backslash'],
    ['one()\n  two()', 'join the lines'],
    ['"one()\n  two()"', 'join the lines'],
    ['>\n  one()\n  two()', 'join the lines'],
  ])('%j is an error', (value, message) => {
    expect(problemsOf(withEdit(`search: x\nreplace: ${value}`))[0]).toMatch(new RegExp(`^[5-7]:\\d+ .*(${message})`));
  });

  test('a fold after a statement is accepted in a plan that a writer has folded elsewhere', () => {
    const edits = [{ search: 'word '.repeat(20).trim(), replace: 'call(); '.repeat(20).trim() }];
    const plan = stringify({ files: [{ path: 'a', edits }] });
    expect(plan).toMatch(/call\(\);\n +call/);
    expect(readPlan(plan).files[0].edits[0]).toMatchObject({ search: edits[0].search, text: edits[0].replace });
  });

  test.each([
    ['>2\n    a, b,\n    a,\n    b\n', '  a, b,\n  a,\n  b\n'],
    ['>\n  if a: b\n\n  if a:\n    b\n', 'if a: b\nif a:\n  b\n'],
  ])('%j joins no lines, though its words also stand side by side', (value, text) => {
    expect(textOf(value)).toBe(text);
  });

  test('whatever a YAML writer folds or quotes is taken as YAML means it', () => {
    const words = fc.array(
      fc.constantFrom('a', 'word', 'x: y', '#', '"', "'", '\n', '\n  ', '- ', 'null', 'a-much-longer-word', '\\'),
      { maxLength: 60 },
    );
    fc.assert(
      fc.property(words, (list) => {
        const replace = list.join(' ');
        fc.pre(replace.trim() !== '');
        const plan = stringify({ files: [{ path: 'a', edits: [{ search: 'x', replace }] }] });
        expect(readPlan(plan).files[0].edits[0].text).toBe(parse(plan).files[0].edits[0].replace);
      }),
      { seed: 7, numRuns: 500 },
    );
  });
});

describe('a block scalar', () => {
  const text = 'def a():\n    one()\n\ndef b():\n\tpass\n';
  const apply = (edit: string, top = '') => {
    const result = applyToText(text, top + withEdit(edit));
    return result.reason ?? result.content;
  };

  test.each([
    `from: ${anchorOf(text, 2)}\nreplace: |\n      two()`,
    `after: ${anchorOf(text, 1)}\ninsert: |-\n      two()`,
    `after: ${anchorOf(text, 2)}\ninsert: |\n      two()`,
    'search: one()\nreplace: |-\n  one()\n  two()',
    'search: one()\nreplace: |-\n  if a:\n      one()',
    'search: "    one()\\n"\nreplace: |\n  two()',
    `from: ${anchorOf(text, 2)}\nreplace:     two()`,
  ])('that would lose its depth is refused: %j', (edit) => {
    expect(apply(edit)).toBe('indent-lost');
  });

  test('keeps its depth with an indicator', () => {
    expect(apply(`from: ${anchorOf(text, 2)}\nreplace: |2\n      two()`)).toBe(text.replace('one', 'two'));
  });

  test("takes its line's depth with indent: match, in spaces or tabs", () => {
    expect(apply(`from: ${anchorOf(text, 2)}\nindent: match\nreplace: |\n  if x:\n      two()`)).toBe(
      text.replace('one()', 'if x:\n        two()'),
    );
    expect(apply(`after: ${anchorOf(text, 5)}\ninsert: |\n  two()`, 'indent: match\n')).toBe(`${text}\ttwo()\n`);
    expect(apply('search: one()\nreplace: |-\n  one()\n  two()', 'indent: match\n')).toBe(
      text.replace('one()', 'one()\n    two()'),
    );
  });

  test('wraps a statement with indent: match', () => {
    expect(apply('search: one()\nindent: match\nreplace: |-\n  if a:\n      one()')).toBe(
      text.replace('one()', 'if a:\n        one()'),
    );
  });

  test('gets a note where its final newline adds a line break', () => {
    expect(applyToText(text, withEdit('search: one()\nreplace: |\n  two()')).edits[0].note).toContain('|-');
  });

  test('keeps its tabs', () => {
    expect(apply(`from: ${anchorOf(text, 5)}\nreplace: |\n  \ttwo()`)).toBe(text.replace('pass', 'two()'));
  });

  test('may hold what looks like a deep nest', () => {
    expect(textOf(`|-\n  ${'['.repeat(2000)}`)).toHaveLength(2000);
  });

  test('goes in column 0 where that is the depth', () => {
    expect(apply(`before: ${anchorOf(text, 4)}\ninsert: |\n  X = 1`)).toBe(text.replace('def b', 'X = 1\ndef b'));
  });
});

test('every problem is reported at once, with its line and column', () => {
  const plan =
    'mesage: x\nfiles:\n  - path: a\n    edits:\n      - { form: "1:061", replace: x }\n      - { search: x }\n      - { search: x, replace: y, all: true, nth: 1 }\n  - path: b\n  - { path: c, write: x, delete: true }\n';
  expect(problemsOf(plan)).toEqual([
    '1:1 unknown key `mesage`; did you mean `message`?',
    '5:11 unknown key `form`; did you mean `from`?',
    '6:9 `replace` is missing; to delete the text, write `replace: ""`',
    '7:9 give `all` or `nth`, not both',
    '8:5 the entry does nothing; give it `edits`, `write`, `delete` or `move`',
    '9:5 `write` and `delete` take the whole file, so each must stand alone',
  ]);
});

test.each([
  ['{"files": [{"path": "a", "write": "x"', /^1:\d+ .*cut off/],
  ['{"files": [{"path": "a", "write": "x', /cut off/],
  ['{"files": [\n{"path": "a", "write": "x"},]}', /^2:\d+ not valid JSON/],
  ['{"files": [{"path": "a",\n "write": "x", "write": "y"}]}', /^2:16 the key `write` appears twice/],
  ['{"files": [{"path": "a", "edits": [{"search": "x",\n"replace": null}]}]}', /^2:1 `replace` has no value/],
  ['{"files": [{"path": "a", "edits": [{"search": "x", "replace": 2.10}]}]}', /must be text/],
  ['{"files": [{"file": "a", "write": ""}]}', /`path` is missing|did you mean `path`/],
  ['{"files": []}', /at least one file/],
  ['{"files": [{"path": "a", "base": "HEAD", "delete": true}]}', /blob id/],
  [`{"files": ${'['.repeat(100_000)}`, /nested more than 64/],
  [`files: ${'['.repeat(100_000)}`, /nested more than 64/],
  [`files:\n${' [\n'.repeat(100_000)}`, /nested more than 64/],
  [
    `files:\n${Array.from({ length: 3000 }, (_, n) => `${' '.repeat(n + 1)}a:\n`).join('')}b: 1\n`,
    /nested more than 64/,
  ],
  ['files: [{ path: a, edits: [{ search: x, replace: f(a, b) }] }]', /a comma ends the text/],
  ['files:\r  - path: a\r    write: x\r', /CR alone/],
  ['files:\n\t- path: a\n', /^2:1 .*tabs/],
  ['files:\n  - path: a\n    write: x\n    path: b\n', /^4:5 the key `path` appears twice/],
  ['files: [{ path: a, write: x }]\n---\nfiles: [{ path: b, write: x }]\n', /^3:1 a second YAML document/],
  [
    `files: [&a0 [x, x], ${Array.from({ length: 40 }, (_, n) => `&a${n + 1} [*a${n}, *a${n}]`).join(', ')}]`,
    /aliases make the plan/,
  ],
  ['[{"search": "a", "replace": "b"}]', /name no file/],
  [Buffer.from('\ufefffiles: []', 'utf16le'), /UTF-16/],
  [Buffer.from('files: []', 'utf16le'), /UTF-16/],
])('bad plan %#', (input, message) => {
  expect(problemsOf(input)[0]).toMatch(message);
});

test('a plan reads the same however it was saved or wrapped', () => {
  const plan = withEdit('from_anchor: "1:061"\nto_anchor: "2:062"\nreplace: |\n  x\n  y');
  const entry = { path: 'a.txt', edits: [{ from: '1:061', to: '2:062', replace: 'x\ny\n' }] };
  const forms = [
    plan,
    `\ufeff${plan.replaceAll('\n', '\r\n')}`,
    `---\n${plan}...\n`,
    `${plan}---\n`,
    `Here it is:\n\`\`\`yaml\n${plan}\`\`\`\n`,
    JSON.stringify(entry),
    JSON.stringify([entry], null, '\t'),
  ];
  for (const form of forms) expect(applyToText('a\nb\nc\n', form).content).toBe('x\ny\nc\n');
});

test.each([
  [
    'yaml',
    withEdit('{ search: a, replace: b }\n').replace(/\n +\n$/, '\n      - { search: nowhere, replace: b }\n'),
    5,
  ],
  [
    'json',
    JSON.stringify(
      {
        files: [
          {
            path: 'a',
            edits: [
              { search: 'a', replace: 'b' },
              { search: 'nowhere', replace: 'b' },
            ],
          },
        ],
      },
      null,
      1,
    ),
    10,
  ],
])('a refusal gives its line in a %s plan', (_, plan, line) => {
  expect(applyToText('a\n', plan).edits[1].line).toBe(line);
});

test('any damage to a plan gives a plan or a located error', () => {
  const data = {
    message: 'm',
    files: [
      {
        path: 'a',
        edits: [
          { from: '1:061', replace: 'x\n' },
          { search: 'a', replace: 'b', nth: 2 },
          { set_line: { anchor: '1:aa', new_text: '' } },
        ],
      },
    ],
  };
  const junk = fc.constantFrom(
    '',
    '\n',
    ': ',
    '- ',
    '[',
    '{',
    '"',
    '&a ',
    '*a',
    '!',
    '|',
    '? ',
    'null',
    ',',
    '\t',
    '}',
    ']',
    '#',
  );
  fc.assert(
    fc.property(
      fc.constantFrom(stringify(data), JSON.stringify(data, null, 1)),
      fc.array(fc.tuple(fc.nat(300), fc.nat(12), junk), { maxLength: 4 }),
      (text, cuts) => {
        const damaged = cuts.reduce(
          (plan, [at, size, piece]) => plan.slice(0, at) + piece + plan.slice(at + size),
          text,
        );
        for (const problem of problemsOf(damaged)) expect(problem).toMatch(/^\d+:/);
      },
    ),
    { seed: 11, numRuns: 2000 },
  );
});
