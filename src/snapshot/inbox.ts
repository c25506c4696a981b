import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

export const INBOX = '.patchplan';

/** Whether a path, relative to the root, is a pending plan. */
export const isInInbox = (path: string): boolean => /^\.patchplan\/[^/]+\.(?:ya?ml|json)$/.test(path);

/** The pending plans, relative to the root, in the order in which they run. */
export function inboxPlans(root: string): string[] {
  const folder = join(root, INBOX);
  if (!existsSync(folder)) return [];
  const files = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile());
  return files
    .map(({ name }) => `${INBOX}/${name}`)
    .filter(isInInbox)
    .sort();
}
