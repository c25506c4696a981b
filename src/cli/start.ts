// The `bin`. It runs each bundle from code that the build compiled, which saves a small run a quarter of its time.
import { existsSync, readFileSync } from 'node:fs';
import { Script } from 'node:vm';

/** Stands in for `require`: a relative name is one of the bundles beside this file. */
function load(name: string): unknown {
  if (!name.startsWith('./')) return require(name);
  const filename = `${__dirname}/${name.slice(2)}.js`;
  // Compiled code is safe only in the very Node that made it. Any other compiles the source as usual.
  const cache = `${filename}-${process.version}-${process.platform}-${process.arch}.cache`;
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const bundle = { exports: {} };
  new Script(readFileSync(filename, 'latin1'), { filename, cachedData }).runInThisContext()(load, bundle, __dirname);
  return bundle.exports;
}

load('./main');
