// The `bin`. It runs the bundle from code that the build compiled, which saves a small run a quarter of its time.
// Another version of Node rejects that code, and compiles the source as usual.
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';

const filename = `${__dirname}/main.js`;
const script = new Script(readFileSync(filename, 'latin1'), {
  filename,
  cachedData: readFileSync(`${__dirname}/main.cache`),
});
script.runInThisContext()(require, __dirname);
