// Preloaded into the command to disturb it. A step is a call that changes the disk or starts a process.
// INJECT is JSON:
//   match    a pattern for the steps that count, tried on "name argument argument"; reads count only if it names them
//   at       the number of the step to disturb, from 1
//   onward   disturb every later step too
//   signal   send this to the process
//   error    fail with this code; a process exits with status 128 instead
//   append   [file, text] to add to a file
//   log      a file that gets every step, and every module that was loaded
const childProcess = require('node:child_process');
const fs = require('node:fs');

const { match = '', at, onward, signal, error, append, log } = JSON.parse(process.env.INJECT);
const pattern = new RegExp(match);
delete process.env.NODE_OPTIONS;

const steps = [];
let isInside = false;

function watch(module, name, isStep = () => true) {
  const real = module[name];
  module[name] = (...args) => {
    const step = [
      name,
      ...args
        .slice(0, 2)
        .flat()
        .filter((arg) => typeof arg === 'string'),
    ]
      .join(' ')
      .split('\n')[0];
    if (isInside || !isStep(...args) || !pattern.test(step)) return real(...args);
    const number = steps.push(step);
    isInside = true;
    try {
      if (number !== at && !(onward && number > at)) return real(...args);
      if (append) fs.appendFileSync(...append);
      if (signal) process.kill(process.pid, signal);
      if (!error) return real(...args);
      if (name === 'spawn') return real('git', ['-C', 'no such folder', 'status'], args[2]);
      const failure = Object.assign(new Error(`${error}: injected, ${name}`), { code: error, syscall: name });
      if (name.endsWith('Sync')) throw failure;
      return setImmediate(args.at(-1), failure);
    } finally {
      isInside = false;
    }
  };
}

for (const name of ['appendFile', 'writeFile', 'mkdir', 'rename', 'rm', 'rmdir', 'symlink', 'unlink'])
  watch(fs, `${name}Sync`);
for (const name of ['rename', 'unlink']) watch(fs, name);
watch(fs, 'writeSync', (descriptor) => descriptor > 2);
watch(fs, 'openSync', (_, flags) => flags === 'wx' || match.startsWith('openSync'));
watch(childProcess, 'spawn');

if (log) {
  const [modules, read] = [[], fs.readFileSync];
  fs.readFileSync = (file, ...rest) => {
    if (/\.js$/.test(file)) modules.push(file);
    return read(file, ...rest);
  };
  process.on('exit', () => {
    isInside = true;
    fs.writeFileSync(log, JSON.stringify({ steps, modules }));
  });
}
