import { setSecret } from '@actions/core';
import { type Setting, settingsLike } from '../git/remote.ts';

const GITHUB_TOKEN = /\b(?:gh[pousr]|github_pat)_\w{20}/;
const URL_WITH_PASSWORD = /https?:\/\/[^/\s]*:[^/\s]+@/;

/** Whether git's settings hold a token, as actions/checkout leaves one unless it is told not to. */
export async function keepsCredentials(root: string): Promise<boolean> {
  const settings = await settingsLike(root, '^(http\\.(.*\\.)?extraheader|remote\\..*url|url\\..*|core\\.sshcommand)$');
  return settings.some(([key, value]) =>
    key === 'core.sshcommand'
      ? value.includes('RUNNER_TEMP')
      : /^\s*authorization:/i.test(value) ||
        [URL_WITH_PASSWORD, GITHUB_TOKEN].some((sign) => sign.test(`${key} ${value}`)),
  );
}

/** The settings that sign one git process in, to the workflow's own server and no other. */
export async function credentialsFor(root: string): Promise<Setting[]> {
  const { PATCHPLAN_TOKEN, PATCHPLAN_JOB_TOKEN, GITHUB_SERVER_URL } = process.env;
  const token = PATCHPLAN_TOKEN?.trim() || ((await keepsCredentials(root)) ? undefined : PATCHPLAN_JOB_TOKEN);
  if (!token || !GITHUB_SERVER_URL) return [];
  const encoded = Buffer.from(`x-access-token:${token}`).toString('base64');
  setSecret(encoded);
  const key = `http.${new URL(GITHUB_SERVER_URL).origin}/.extraheader`;
  // The empty value drops a header that the checkout kept: GitHub refuses a request with two.
  return [
    [key, ''],
    [key, `Authorization: Basic ${encoded}`],
  ];
}

/** The runner's services, and the files through which a step changes later ones. */
const RUNNER = /^(?:ACTIONS_|INPUT_|PATCHPLAN_ACTION$|GITHUB_(?:ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)$)/i;
const SECRET_NAME = /(?:TOKEN|SECRETS?|PASSWORD|CREDENTIALS?|(?:API|ACCESS|PRIVATE)_?KEY|(?:^|_)(?:PAT|AUTH))(?:_|$)/i;
/** Signing needs the agent, and git fails if one of its numbered settings goes missing. */
const NEEDED = /^(?:SSH_AUTH_SOCK$|GIT_CONFIG_)/;

/**
 * Does some work with no secret in the environment that its child processes inherit: the check, and any commit
 * hooks, run code that a plan may have changed.
 */
export async function withoutSecrets<T>(work: () => Promise<T>): Promise<T> {
  const hidden = Object.entries(process.env).filter(
    ([name, value]) =>
      !NEEDED.test(name) && (RUNNER.test(name) || SECRET_NAME.test(name) || GITHUB_TOKEN.test(value ?? '')),
  );
  for (const [name] of hidden) delete process.env[name];
  try {
    return await work();
  } finally {
    Object.assign(process.env, Object.fromEntries(hidden));
  }
}
