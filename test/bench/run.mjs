// npm run bench -- [speed] [accuracy] [scaling] [--only TEXT] [--runs N] [--seed N] [--scale N] [--releases 'name@1.0.0..2.0.0 …']
import { parseArgs } from 'node:util';
import { accuracy } from './accuracy.mjs';
import { loadCorpus, RELEASES } from './corpus.mjs';
import { scaling } from './scaling.mjs';
import { speed } from './speed.mjs';

const defaults = { only: '', runs: '5', seed: '1', scale: '1', releases: RELEASES };
const options = Object.fromEntries(
  Object.entries(defaults).map(([name, value]) => [name, { type: 'string', default: value }]),
);
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const tables = { speed, accuracy, scaling };

await import('../../src/build.mjs');
const corpus = loadCorpus(values.releases).filter(({ lines }) => lines.length > 0);
for (const name of positionals.length > 0 ? positionals : Object.keys(tables)) {
  if (!Object.hasOwn(tables, name)) throw new Error(`The tables are ${Object.keys(tables).join(', ')}.`);
  await tables[name](corpus, { ...values, runs: Number(values.runs), scale: Number(values.scale) });
}
