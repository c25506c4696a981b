import { RECOVERY } from './recovery.ts';

/** How to write a plan. It says nothing of commands, so it also serves a model that can run none. */
export const PLAN_GUIDE = `A file is shown under its path and base, with an anchor (LINE:HASH) before each line:

\`\`\`text
== src/retry.js  base: 2ad7f12a1f66
1:972│ export function retry(task, tries = 1) {
2:9d9│   for (let i = 0; i < tries; i++) {
3:1ac│     const result = task();
4:7e7│     if (result) return result;
5:07d│   }
6:07d│ }
\`\`\`

A plan names the base, and copies anchors exactly:

\`\`\`yaml
files:
  - path: src/retry.js
    base: "2ad7f12a1f66"
    edits:
      - after: "1:972" # or before
        insert: |2
            if (tries < 1) throw new RangeError('tries');
      - from: "3:1ac" # whole lines; to is optional, and replace: "" removes them
        to: "4:7e7"
        replace: |2
              const result = task(i);
              if (result.ok) return result;
      - search: "tries = 1" # must match once
        replace: "tries = 3"
  - path: src/index.js # a new file; other entries are delete: true and move: PATH
    write: |
      export { retry } from './retry.js';
\`\`\`

- Every edit addresses the text as it was shown. Do not adjust for your other edits, and do not let two overlap.
- Under \`|2\`, the file's left margin is two columns right of the key. Type each line's full indentation from there.
- New text holds no anchors, no neighbouring lines and no "rest unchanged". If such text is meant, add \`verbatim: true\`.`;

const advice = RECOVERY.map(([codes, cure]) => `- ${codes.join(', ')}: ${cure}`);

/** Instructions for an agent that can run commands. */
export const PROMPT = `# Editing files with patchplan

Read with \`patchplan cat PATH\` (part of it: \`--from 10 --to 60\`) or \`patchplan grep PATTERN\`.
Send a plan to \`patchplan apply -\` on standard input. Its paths start at the repository root.

${PLAN_GUIDE}

## Refusals

A file gets all of its edits or none. Exit status 1 means that some file was rejected: send all of that file's edits
again, and no other file's. With 2 the plan is unusable, and nothing has changed: correct the line named. With 3, tell the user.

${advice.join('\n')}
`;
