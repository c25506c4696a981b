/** A line of prose above a block. */
export interface ProseLine {
  text: string;
  line: number;
  /** The line stands inside a fence whose language is already given, so a lone word is not that language. */
  fenced?: boolean;
}

const LONGEST = 400;
const LEADER = /^(?:#+|\/\/)? *(?:\*\*)?(?:\d+[.)] +)?/;
const LABEL = /^(?:new )?(?:file|filename|file name|file path|filepath|path): */i;
const WRAPPED =
  /^(?:`([^`]+)`|"([^"]+)"|'([^']+)'|_([^_].*\.\w*[^_])_|\[`?([^\]`]+)`?\]\([^()\s]*\)|<path>(.+)<\/path>)$/;
const CHARACTERS = /^[^\p{Cc}`"*<>|?:,;]+$/u;
const EXTENSION = /\.\d?[a-z][\w-]*$/i;
const SPACED = /^[^\s.]*\/[^.]*\.\w+$/;
const WELL_KNOWN =
  /^(?:(?:Make|make|Docker|Container|Gem|Rake|Proc|Just|just|Jenkins|Vagrant)file|LICENSE|README|BUILD)$/;

const unstarred = (text: string): string => text.replaceAll('**', '').trim();

/** The path that a line consists of, once Markdown's decoration is off. A sentence that mentions one gives none. */
function pathOnLine({ text, fenced }: ProseLine): string | undefined {
  if (text.length > LONGEST) return undefined;
  const plain = unstarred(text.replace(LEADER, '')).replace(/:$/, '');
  const value = plain.replace(LABEL, '');
  const wrapped = WRAPPED.exec(value)?.slice(1).find(Boolean);
  const path = (wrapped ?? value).replaceAll('\\_', '_');
  if (!CHARACTERS.test(path) || /[./]$|^[-=] /.test(path)) return undefined;
  const labelled = value !== plain || value.startsWith('<');
  if (path.includes(' '))
    return SPACED.test(path) || ((labelled || wrapped) && EXTENSION.test(path)) ? path : undefined;
  const evident = EXTENSION.test(path) || path.includes('/') || WELL_KNOWN.test(path);
  return evident || labelled || (fenced && text === path && /^\w/.test(path)) ? path : undefined;
}

/** The part of a fence's info string that may be a path: `py a.py`, `py:a.py`, `py title="a.py"` or `a.py`. */
export function pathInInfo(info: string, line: number): ProseLine | undefined {
  const prose = { text: info.replace(/^[\w+#-]+(?::| +(?:\w+=)?)/, ''), line };
  return pathOnLine(prose) ? prose : undefined;
}

/**
 * The file of a SEARCH/REPLACE block, from the prose since the block before it. `previous` is that block's file,
 * and `given` the caller's. Undefined where it is unclear.
 */
export function blockPath(prose: ProseLine[], previous?: string, given?: string): string | undefined {
  const [nearest, above] = [prose.at(-1), prose.at(-2)];
  if (!nearest) return previous ?? given;
  const path = pathOnLine(nearest);
  if (!path) return previous === undefined || previous === given ? given : undefined;
  // Two names in a row are a list of files, not a heading.
  const rival = above?.line === nearest.line - 1 ? pathOnLine(above) : undefined;
  return rival && rival !== path ? undefined : path;
}
