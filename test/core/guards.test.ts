import { describe, expect, test } from 'vitest';
import { applyToText } from '../../src/index.ts';
import { anchorOf } from '../support/sandbox.ts';

const text = 'def run(job):\n    job.load()\n    job.save()\n    return job\n\nrun(x)\n';
const at = (line) => anchorOf(text, line);

describe.each([
  ['anchor-as-text', { from: at(2), replace: at(3) }],
  ['pasted-anchors', { from: at(2), replace: `${at(2)}│     job.open()` }],
  ['pasted-anchors', { search: 'job.load()', replace: `job.open()\n  ${at(3)}│     job.save()` }],
  ...[' ', '  ', ':', '\t'].map((divider) => [
    'pasted-anchors',
    { from: at(2), replace: `${at(2)}${divider}job.open()` },
  ]),
  ...['\t', '|', ' | ', '│ ', '→', ': '].map((divider) => [
    'pasted-anchors',
    { from: at(2), to: at(3), replace: `  2${divider}    job.open()\n  3${divider}    job.save()` },
  ]),
  ['placeholder', { from: at(1), to: at(4), replace: 'def run(task):\n    ...\n    return task' }],
  ['placeholder', { from: at(1), to: at(4), replace: 'def run(job):\n    job.open()\n    …' }],
  ['placeholder', { from: at(2), to: at(4), replace: '    job.open()\n    # rest unchanged' }],
  ['placeholder', { from: at(2), to: at(4), replace: '    job.open()\n    /* ... existing code ... */' }],
  ['placeholder', { search: '    job.load()\n    job.save()\n', replace: '    # ...\n' }],
  ['boundary-echo', { from: at(3), replace: 'def run(job):\n    job.load()\n    job.keep()\n    return job' }],
  ['anchor-echo', { after: at(2), insert: '    job.load()\n    job.check()' }],
  ['anchor-echo', { before: at(3), insert: '    job.check()\n    job.save()' }],
  ['anchor-echo', { after: at(2), insert: 'job.load() \n    job.check()' }],
  ['boundary-echo', { from: at(3), replace: '    job.load()  \n    job.keep()\n    return job' }],
  ...[
    '# (rest of function unchanged)',
    '// [rest of the code remains the same]',
    '// previous code remains the same',
    '// ... (no changes)',
    '// other methods here',
    '<!-- Everything else stays the same -->',
    '/* keep existing logic */',
    '-- code omitted for brevity',
    '"""... existing code ..."""',
    '// <existing code>',
    '# ... snip ...',
    '# Keep the rest of the function as is',
    '# load and save remain unchanged',
    '// no changes here',
    '// same as above',
    '// Your existing code here',
    '{/* rest of the component */}',
  ].map((comment) => ['placeholder', { from: at(2), to: at(4), replace: comment }]),
  ...['/\bjob\b/', '\frac', 'C:\x07pp', 'C:\x1bnv', '\vec'].map((replace) => [
    'stray-escape',
    { search: 'load', replace },
  ]),
  ['already-applied', { after: at(2), insert: '    job.save()' }],
])('%s: %j', (code, edit) => {
  test('is refused', () => {
    expect(applyToText(text, [edit])).toMatchObject({ status: 'rejected', reason: code, content: text });
  });

  test('is written when verbatim', () => {
    expect(applyToText(text, [{ ...edit, verbatim: true }]).status).toBe('applied');
  });
});

test.each([
  { from: at(2), replace: '12:30' },
  { after: at(2), insert: '    # ... existing code ...' },
  { from: at(2), replace: '    ...' },
  { after: at(5), insert: '\f\n' },
  { search: 'load', replace: '\x1b]0;title\x07load' },
  { from: at(2), to: at(4), replace: '    ...' },
  { from: at(1), to: at(4), replace: 'def run(job):\n    ...' },
  { from: at(2), replace: '2\tjob.open()\n3:100 is a ratio' },
  { from: at(2), replace: '    # no changes needed\n    job.open()' },
  { from: at(2), to: at(4), replace: '    # the original job here.\n    job.open()' },
  { from: at(2), replace: '    # this is the same as the way that the old loader did it...\n    job.open()' },
  { from: at(2), replace: '    job.open()\n    job.save()' },
  { after: at(2), insert: '    job.load()' },
  { after: at(5), insert: '\n' },
  { from: at(6), replace: '\nrun(x)' },
])('text that only resembles a slip is written: %j', (edit) => {
  expect(applyToText(text, [edit]).status).toBe('applied');
});

describe('what was shown in place of text', () => {
  const rewrite = (old, replace) => applyToText(`${old}\n`, [{ from: anchorOf(old, 1), replace }]);

  test.each([
    ['\x1b[0m old', '␛[0m new'],
    ['a\rb old', 'a␍b new'],
    ['\u202eold', '\ufffdnew'],
    [`old ${'x'.repeat(500)}`, `new ${'x'.repeat(396)}…`],
  ])('is not written over it: %#', (old, replace) => {
    expect(rewrite(old, replace).reason).toBe('placeholder');
  });

  test.each([
    ['␛ old', '␛ new'],
    ['old', '␛ new…'],
    ['\x1b[0m old', '\x1b[0m née'],
    [`old ${'x'.repeat(500)}`, 'new…'],
    [`old ${'x'.repeat(500)}…`, `new ${'x'.repeat(500)}…`],
  ])('is written where it stood for nothing: %#', (old, replace) => {
    expect(rewrite(old, replace).content).toBe(`${replace}\n`);
  });
});

test('a control character is an accident only where a backslash could have made it, and the file has none', () => {
  const write = (verbatim) => ({ files: [{ path: 'a', write: '\frac\n', verbatim }] });
  expect([false, true].map((verbatim) => applyToText('', write(verbatim)).reason)).toEqual(['stray-escape', undefined]);
  expect(applyToText('\f\na\n', [{ search: 'a', replace: '\fb' }]).content).toBe('\f\n\fb\n');
  expect(applyToText('a\n', '--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+\fb\n').content).toBe('\fb\n');
});

test("a hunk's context is no placeholder, and does not hide that its own text shrinks", () => {
  const hunk = (body) =>
    applyToText('// existing code\na()\nb()\nc()\n', `--- a/a\n+++ b/a\n@@ ... @@\n // existing code\n${body} c()\n`);
  expect(hunk('-a()\n+z()\n b()\n').content).toBe('// existing code\nz()\nb()\nc()\n');
  expect(hunk('-a()\n-b()\n+// same as above\n').reason).toBe('placeholder');
});

test("a gutter that is not this file's is written, with a note", () => {
  const result = applyToText(text, [{ from: at(6), replace: '99:abc│ sample' }]);
  expect(result.content).toContain('99:abc│ sample');
  expect(result.edits[0].note).toContain('99:abc');
});

test('every refusal of a batch is collected, and sound edits are marked skipped', () => {
  const result = applyToText(text, [
    { search: 'nowhere', replace: '' },
    { from: at(6), replace: 'run(y)' },
    { from: at(2), to: at(3), replace: '' },
    { after: at(2), insert: 'x' },
    { from: '2', replace: '' },
  ]);
  expect(result.edits.map(({ code, status }) => code ?? status)).toEqual([
    'no-match',
    'skipped',
    'overlap',
    'overlap',
    'anchor-malformed',
  ]);
  expect(result.reason).toBe('no-match');
});

test('inserts at one position keep their sides, then their order', () => {
  const edits = [
    { before: '2:062', insert: '3' },
    { after: '1:061', insert: '1' },
    { from: '2:062', replace: '4' },
    { after: '1:061', insert: '2' },
  ];
  expect(applyToText('a\nb\n', edits).content).toBe('a\n1\n2\n3\n4\n');
  expect(applyToText('a\nb\n', [edits[1], edits[1]]).reason).toBe('overlap');
});

test.each([
  ['a.json', '{"a": 1}\n', '1', '1,', 'breaks-syntax'],
  ['a.json', '{"a": 1,}\n', '1', '2', undefined],
  ['a.json', '\ufeff{"a": 1}\n', '1', '[', 'breaks-syntax'],
  ['a.yml', 'a: 1\nb: 2\n', 'b', 'a', 'breaks-syntax'],
  ['a.yaml', 'a: 1\n---\nb: 2\n', '2', '[2', 'breaks-syntax'],
  ['a.yaml', 'a: !Ref x\n', 'x', 'y', undefined],
  ['a.txt', '{"a": 1}\n', '1', '1,', undefined],
])('%s: %j with %j to %j gives %s', (path, content, search, replace, reason) => {
  expect(applyToText(content, [{ search, replace }], { path }).reason).toBe(reason);
});

test('a whole text written over a file takes its BOM and endings, unless verbatim', () => {
  const old = '\ufeffa\r\n';
  const write = (entry) =>
    applyToText(old, { files: [{ path: 'a', write: 'b\nc\n', ...entry }] }, { base: old }).content;
  expect([write({}), write({ verbatim: true })]).toEqual(['\ufeffb\r\nc\r\n', 'b\nc\n']);
});

test('a write that differs only in its endings converts them, given a base', () => {
  const write = (old, write, options) => applyToText(old, { files: [{ path: 'a', write }] }, options);
  expect(write('a\r\n', 'a\n', { base: 'a\r\n' }).content).toBe('a\n');
  expect([write('a\r\n', 'a\n').status, write('a\n', 'a\r\n').reason]).toEqual(['unchanged', 'file-exists']);
});

test("a write whose base is not today's text is a conflict, even if that base is lost", () => {
  expect(applyToText('a\n', { files: [{ path: 'a', base: '1234567', write: 'b\n' }] }).reason).toBe('conflict');
});

test("one verbatim edit does not excuse another's broken JSON", () => {
  const [meant, slip] = [
    { search: '1', replace: '1 /* meant */', verbatim: true },
    { search: '2', replace: '2,' },
  ];
  expect([[meant], [meant, slip]].map((edits) => applyToText('[1, 2]', edits, { path: 'a.json' }).reason)).toEqual([
    undefined,
    'breaks-syntax',
  ]);
});

describe('encodings', () => {
  const legacy = Buffer.from('cr\xe8me\r\ntea\r\n', 'latin1');

  test('a legacy file takes ASCII edits only', () => {
    expect(applyToText(legacy, [{ search: 'tea', replace: 'a\nb' }]).content).toEqual(
      Buffer.from('cr\xe8me\r\na\r\nb\r\n', 'latin1'),
    );
    expect(applyToText(legacy, [{ search: 'tea', replace: 'thé', verbatim: true }]).reason).toBe('encoding');
  });

  test('the second byte of a Shift JIS character is not taken for a backslash', () => {
    expect(applyToText(Buffer.from([0x95, 0x5c, 0x0a]), [{ search: '\\', replace: '/' }]).reason).toBe('encoding');
  });

  test('UTF-16, binary and half a surrogate pair are refused by name', () => {
    const edits = [{ search: 'a', replace: 'b' }];
    expect(applyToText(Buffer.from('\ufeffa\n', 'utf16le'), edits).refusal.message).toContain('UTF-16');
    expect(applyToText(Buffer.from('a\0'), edits).reason).toBe('binary-file');
    expect(applyToText('a\n', [{ search: 'a', replace: '\0' }]).reason).toBe('binary-file');
    expect(applyToText('a\n', [{ search: 'a', replace: '\ud83d' }]).reason).toBe('encoding');
  });
});
