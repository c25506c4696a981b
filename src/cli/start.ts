// The `bin`.
import { compiled } from './compiled.ts';

/** Stands in for `require`: a relative name is one of the bundles beside this file. */
function load(name: string): unknown {
  if (!name.startsWith('./')) return require(name);
  const bundle = { exports: {} };
  compiled(`${__dirname}/${name.slice(2)}.js`).runInThisContext()(load, bundle, __dirname);
  return bundle.exports;
}

load('./main');
