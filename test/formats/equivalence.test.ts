import { createPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { lineAnchor } from '../../src/anchors/index.ts';
import { applyToText } from '../../src/index.ts';
import { computeLineHash } from '../../src/library/rho.ts';
import { FENCE } from './read.ts';

const shape = fc.tuple(
  fc.constantFrom('', '  ', '\t', '- ', '+', '# ', '@@ ', '*** '),
  fc.constantFrom('', ' é😀', ' = "x";', ': no', '  ', ' \\n $&'),
);
const shapes = (minLength) => fc.array(shape, { minLength, maxLength: 3 });
/** A stretch of a file: lines that stay, then lines that make way for new ones. */
const stretch = fc.tuple(shapes(1), shapes(0), shapes(0)).filter(([, old, added]) => old.length + added.length > 0);
const cases = fc.record({
  stretches: fc.array(stretch, { minLength: 1, maxLength: 5 }),
  tail: shapes(0),
  eol: fc.constantFrom('\n', '\r\n'),
  bom: fc.constantFrom('', '\ufeff'),
});

const block = (lines, mark = '') => lines.map((line) => `${mark}${line}\n`).join('');

/** Every line is numbered, so that each format can name its place without doubt. */
function build({ stretches, tail }) {
  let serial = 0;
  const spell = (list) => list.map(([lead, end]) => `${lead}word${serial++}x${end}`);
  const [before, after] = [[], []];
  const changes = stretches.map((parts) => {
    const [kept, old, added] = parts.map(spell);
    const above = before.push(...kept);
    before.push(...old);
    after.push(...kept, ...added);
    return { above, context: kept.at(-1), old, added };
  });
  const rest = spell(tail);
  return { before: [...before, ...rest], after: [...after, ...rest], changes };
}

function plansFor({ before, after, changes }) {
  const vis = (line) => lineAnchor(line, before[line - 1]);
  const rho = (line) => `${line}:${computeLineHash(before[line - 1])}`;
  const edits = changes.map(({ above, old, added }) =>
    old.length > 0
      ? { from: vis(above + 1), to: vis(above + old.length), replace: block(added) }
      : { after: vis(above), insert: block(added) },
  );
  const ops = changes.map(({ above, old, added }) =>
    old.length > 0
      ? ['replace_lines', { start_anchor: rho(above + 1), end_anchor: rho(above + old.length), new_text: block(added) }]
      : ['insert_after', { anchor: rho(above), text: block(added) }],
  );
  const each = (write) => changes.map(write).join('');
  return {
    native: JSON.stringify({ files: [{ path: 'a', edits }] }),
    yaml: stringify({ files: [{ path: 'a', edits }] }, { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN' }),
    nested: JSON.stringify({ path: 'a', edits: ops.map(([kind, op]) => ({ [kind]: op })) }),
    flat: JSON.stringify(ops.map(([kind, op]) => ({ kind, ...op }))),
    blocks: ops
      .map(([, op]) =>
        op.anchor
          ? `<<<<INSERT_AFTER ${op.anchor}\n${op.text}INSERT_AFTER<<<<\n`
          : `<<<<RANGE ${op.start_anchor} ${op.end_anchor}\n${op.new_text}RANGE<<<<\n`,
      )
      .join(''),
    searchReplace: each(
      ({ context, old, added }) =>
        `<<<<<<< SEARCH\n${block([context, ...old])}=======\n${block([context, ...added])}>>>>>>> REPLACE\n`,
    ),
    codex: `*** Begin Patch\n*** Update File: a\n${each(
      ({ context, old, added }) => `@@\n ${context}\n${block(old, '-')}${block(added, '+')}`,
    )}*** End Patch\n`,
    diff: createPatch('a', block(before), block(after)),
  };
}

test('each format gives the bytes of the native plan, bare or inside a reply', () => {
  fc.assert(
    fc.property(cases, ({ eol, bom, ...parts }) => {
      const built = build(parts);
      const saved = (lines) => bom + block(lines).replaceAll('\n', eol);
      for (const [format, plan] of Object.entries(plansFor(built))) {
        for (const text of [plan, `This should do it:\n\n${FENCE}\n${plan.replace(/\n$/, '')}\n${FENCE}\n\nDone.`]) {
          expect(applyToText(saved(built.before), text, { path: 'a' }).content, `${format}\n${text}`).toBe(
            saved(built.after),
          );
        }
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});
