import type { RefusalCode } from '../model/refusal.ts';

/** What a model should do after each refusal. Codes with the same cure share a row. */
export const RECOVERY: readonly (readonly [codes: readonly RefusalCode[], advice: string])[] = [
  [
    ['anchor-not-found', 'anchor-misplaced', 'anchor-ambiguous', 'anchor-line-out-of-range', 'conflict'],
    'the text is not as you read it. Write the edit again for the lines shown, with their anchors and the new base.',
  ],
  [['anchor-malformed', 'anchor-range-inverted'], 'copy each anchor whole, with the upper line in `from`.'],
  [['no-match', 'empty-search'], 'copy the search text from the file, or use anchors.'],
  [['multiple-matches'], 'add context, use anchors, or choose with `nth: N` or `all: true`.'],
  [
    ['overlap', 'hunk-order', 'entry-conflict'],
    'give the file one entry, in file order, and merge edits that overlap.',
  ],
  [['anchor-as-text', 'pasted-anchors'], 'take the anchors out of the new text.'],
  [['boundary-echo', 'anchor-echo'], 'leave out the lines that you are not replacing.'],
  [['placeholder'], 'write the code out, or replace fewer lines.'],
  [['stray-escape'], 'double each backslash in double quotes, or use a | block.'],
  [['indent-lost'], 'add `indent: match` to the edit.'],
  [['breaks-syntax', 'check-failed'], 'read the error, and correct the new text.'],
  [['encoding'], 'use anchors and ASCII text.'],
  [['already-applied'], 'the change seems to be there. If so, drop the edit; if not, name the base.'],
  [
    ['base-missing', 'base-required', 'base-ambiguous', 'file-changed'],
    'read the file again, and name the base in its header.',
  ],
  [['file-missing'], 'check the path, or create the file with `write`.'],
  [['file-exists'], 'edit the file, name its base to overwrite it, or move to another path.'],
  [
    ['path-invalid', 'path-outside-root', 'path-collision', 'not-a-file'],
    'give the plain path of one file inside the repository.',
  ],
  [['unsupported'], 'write the change as a YAML plan or, if none can say it, tell the user.'],
  [
    [
      'path-in-git',
      'path-protected',
      'path-ignored',
      'path-untracked',
      'path-denied',
      'binary-file',
      'file-too-large',
      'file-unreadable',
      'uncommitted-changes',
      'not-stageable',
      'image-missing',
    ],
    'do not retry or work around it. Tell the user.',
  ],
];
