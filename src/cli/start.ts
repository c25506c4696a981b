// The `bin`. It runs the bundle from code that the build compiled, which saves a small run a quarter of its time.
import { existsSync, readFileSync } from 'node:fs';
import { Script } from 'node:vm';

const filename = `${__dirname}/main.js`;
// Compiled code is safe only in the very Node that made it. Any other compiles the source as usual.
const cache = `${__dirname}/main-${process.version}-${process.platform}-${process.arch}.cache`;
const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
new Script(readFileSync(filename, 'latin1'), { filename, cachedData }).runInThisContext()(require, __dirname);
