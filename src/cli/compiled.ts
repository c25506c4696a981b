import { closeSync, existsSync, fsyncSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { Script } from 'node:vm';

/** The build ends each bundle with this many digits of its digest. V8 itself compares only the length of a source. */
export const DIGEST_LENGTH = 12;

function compileWhole(source: string, filename: string): Buffer {
  const { setFlagsFromString } = require('node:v8') as typeof import('node:v8');
  // V8 would otherwise compile each function only when it is first called.
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename });
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

function save(cache: string, compile: () => Buffer): void {
  const temp = `${cache}.${process.pid}.tmp`;
  // Opening comes first, so that an install which is read-only pays for no compiling.
  const descriptor = openSync(temp, 'wx', 0o644);
  try {
    try {
      writeFileSync(descriptor, compile());
      // V8 would crash on a file that a power cut had left half written.
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(temp, cache);
  } finally {
    rmSync(temp, { force: true });
  }
}

/** A bundle, ready to run. V8's code for it is kept beside it, which saves a small run a quarter of its time. */
export function compiled(filename: string): Script {
  const source = readFileSync(filename, 'latin1');
  // That code is safe only in the very Node that made it, and is taken only under the same flags.
  const cache = `${filename}-${source.slice(-DIGEST_LENGTH)}-${process.version}-${process.platform}-${process.arch}.cache`;
  let cachedData: Buffer | undefined;
  try {
    if (!existsSync(cache) && !process.env.NODE_OPTIONS && process.execArgv.length === 0)
      save(cache, () => compileWhole(source, filename));
    cachedData = readFileSync(cache);
  } catch {
    // The source is compiled as usual.
  }
  return new Script(source, { filename, cachedData });
}
