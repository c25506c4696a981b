// Stands in for a model: plays the next step of a script, and keeps the prompt that it was given.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const folder = process.argv[2];
const turn = readdirSync(folder).filter((name) => name.startsWith('prompt-')).length;
const step = JSON.parse(readFileSync(join(folder, 'script.json'), 'utf8'))[turn];
const { reply = '', encoding, look, write = {}, status, hang } = typeof step === 'string' ? { reply: step } : step;
const chunks = [];
for await (const chunk of process.stdin) chunks.push(chunk);
const seen = look && readFileSync(look, 'utf8');
const record = { prompt: Buffer.concat(chunks).toString(), purpose: process.env.PATCHPLAN_PURPOSE, seen };
writeFileSync(join(folder, `prompt-${turn}`), JSON.stringify(record));
for (const [path, text] of Object.entries(write)) writeFileSync(path, text, encoding);
if (hang) setTimeout(() => {}, 60_000);
process.stdout.write(reply, encoding);
process.exitCode = status;
