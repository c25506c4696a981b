import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Lines, lineAnchor, renderAnchored, resolveRange, rowsOf } from '../../src/anchors/index.ts';
import { Distances } from '../../src/carry/distances.ts';
import { applyToText } from '../../src/index.ts';
import { repo } from '../support/sandbox.ts';

const runs = { seed: 20270102, numRuns: 600 };
const line = fc.constantFrom(
  '',
  '}',
  '  }',
  'a',
  'b',
  '\tcall();',
  'naïve ✅',
  '"q" │ x',
  '\f',
  'x = "..."',
  'return 1;',
);

const sources = fc
  .record({
    lines: fc.array(line, { minLength: 1, maxLength: 25 }),
    eol: fc.constantFrom('\n', '\r\n'),
    bom: fc.constantFrom('', '\ufeff'),
    terminated: fc.boolean(),
  })
  .map((source) => (source.lines.length < 2 || source.lines.at(-1) === '' ? { ...source, terminated: true } : source));

const join = ({ eol, bom, terminated }, lines) => bom + lines.join(eol) + (terminated && lines.length > 0 ? eol : '');

/** A file, disjoint edits to it in a random order, and the result by a splice that shares no code with the product. */
const batches = sources
  .chain((source) => {
    const step = fc.record({
      kind: fc.constantFrom('keep', 'keep', 'range', 'after', 'before'),
      size: fc.integer({ min: 1, max: 3 }),
      text: fc.array(line, { maxLength: 3 }),
      order: fc.nat(),
    });
    return fc.array(step, { minLength: source.lines.length, maxLength: source.lines.length }).map((steps) => {
      const { lines } = source;
      const [edits, result] = [[], []];
      const anchor = (index) => lineAnchor(index + 1, lines[index]);
      for (let index = 0; index < lines.length; index++) {
        const { kind, size, text, order } = steps[index];
        const typed = text.map((item) => `${item}\n`).join('');
        if (kind === 'keep') result.push(lines[index]);
        else if (kind === 'range') {
          const last = Math.min(index + size, lines.length) - 1;
          edits.push([order, { from: anchor(index), to: anchor(last), replace: typed, verbatim: true }]);
          result.push(...text);
          index = last;
        } else {
          edits.push([order, { [kind]: anchor(index), insert: typed, verbatim: true }]);
          result.push(...(kind === 'after' ? [lines[index], ...text] : [...text, lines[index]]));
        }
      }
      return {
        before: join(source, lines),
        after: join(source, result),
        edits: edits.sort((a, b) => a[0] - b[0]).map(([, edit]) => edit),
      };
    });
  })
  .filter(({ edits }) => edits.length > 0);

test('a batch equals a naive splice, whatever the order of its edits', () => {
  fc.assert(
    fc.property(batches, ({ before, after, edits }) => {
      expect(applyToText(before, edits).content).toBe(after);
      expect(applyToText(before, edits.toReversed()).content).toBe(after);
    }),
    runs,
  );
});

test('every shown line resolves to itself', () => {
  fc.assert(
    fc.property(
      fc.oneof(
        fc.uint8Array({ maxLength: 60 }),
        fc.array(fc.oneof(line, fc.string({ unit: 'grapheme' }))).map((lines) => lines.join('\n')),
      ),
      (content) => {
        const lines = new Lines(content);
        for (const row of rowsOf(lines))
          expect(resolveRange(lines, `  ${renderAnchored([row])}`)).toEqual({
            fromLine: row[0],
            toLine: row[0],
            how: 'exact',
          });
      },
    ),
    runs,
  );
});

test('every fresh anchor is exact in the result', () => {
  fc.assert(
    fc.property(batches, ({ before, edits }) => {
      const result = applyToText(before, edits);
      for (const anchor of result.edits.flatMap((edit) => edit.anchors ?? []))
        expect(resolveRange(result.content, anchor).how).toBe('exact');
    }),
    runs,
  );
});

test('a second run against the base changes nothing', () => {
  fc.assert(
    fc.property(batches, ({ before, after, edits }) => {
      expect(applyToText(after, edits, { base: before })).toMatchObject({ status: 'unchanged', content: after });
    }),
    runs,
  );
});

test('with a base, lines added far from the edits either land them exactly or refuse', () => {
  const frame = (text, extra) =>
    `${extra}one\ntwo\n${text.replace('\ufeff', '').replaceAll('\r', '')}\nthree\nfour\n${extra}`;
  fc.assert(
    fc.property(batches, fc.array(line), ({ before, edits }, added) => {
      const moved = edits.map((edit) =>
        JSON.parse(JSON.stringify(edit).replace(/"(\d+):/g, (_, n) => `"${Number(n) + 2}:`)),
      );
      const extra = added.map((item) => `${item}\n`).join('');
      const base = frame(before, '');
      const result = applyToText(frame(before, extra), moved, { base });
      expect(result.content).toBe(
        result.status === 'rejected'
          ? frame(before, extra)
          : extra + applyToText(base, moved, { base }).content + extra,
      );
    }),
    runs,
  );
});

test('rejected files are byte-identical, and git applies the diffs of the others', () => {
  const cases = fc.sample(batches, { ...runs, numRuns: 400 });
  const tree = repo(Object.fromEntries(cases.map(({ before }, n) => [`f ${n}.txt`, before])));
  const spoil = (n) => (n % 4 === 0 ? [{ search: 'in no file', replace: '' }] : []);
  const { report } = tree.apply({
    files: cases.map(({ edits }, n) => ({ path: `f ${n}.txt`, edits: [...edits, ...spoil(n)] })),
  });
  const expected = cases.map(({ before, after }, n) => (n % 4 === 0 ? before : after));
  const onDisk = () => cases.map((_, n) => readFileSync(tree.path(`f ${n}.txt`), 'utf8'));
  expect(onDisk()).toEqual(expected);
  tree.git('checkout', '.');
  execFileSync('git', ['apply', '--whitespace=nowarn'], {
    cwd: tree.root,
    input: report.files.map(({ diff }) => diff).join(''),
  });
  expect(onDisk()).toEqual(expected);
});

test('prefix distances equal those of the textbook table', () => {
  const sequence = fc.array(fc.nat(2), { maxLength: 9 });
  fc.assert(
    fc.property(sequence, sequence, (a, b) => {
      const distances = new Distances(Int32Array.from(a), Int32Array.from(b), 20, 20);
      const table = [];
      for (let i = 0; i <= a.length; i++) {
        table[i] = [];
        for (let j = 0; j <= b.length; j++) {
          table[i][j] =
            i === 0 || j === 0
              ? i + j
              : a[i - 1] === b[j - 1]
                ? table[i - 1][j - 1]
                : 1 + Math.min(table[i - 1][j], table[i][j - 1]);
          expect(distances.to(i, j)).toBe(table[i][j]);
        }
      }
      expect(distances.total).toBe(table[a.length][b.length]);
    }),
    { ...runs, numRuns: 200 },
  );
});
