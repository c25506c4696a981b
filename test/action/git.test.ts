import { spawn } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { anchorOf, repo } from '../support/sandbox.ts';
import { change, checkout, JOB_TOKEN, planOf, runAction } from './job.ts';

const plan = planOf(change('a.txt', 'one'));

function addHook(box, name: string, script: string) {
  box.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(box.path(`.git/hooks/${name}`), 0o755);
}

describe('pushing', () => {
  test('makes a new branch with a supplied identity', async () => {
    const { box, remote } = checkout();
    const { status, outputs } = await runAction(box, { plan, push: true, branch: 'bot/$(x)' });
    expect([status, outputs.pushed, outputs.commit]).toEqual([0, 'true', remote.git('rev-parse', 'bot/$(x)')]);
    expect(remote.git('log', '-1', '--format=%an %cn %s', outputs.commit)).toBe(
      'github-actions[bot] github-actions[bot] Change it',
    );
    expect(remote.git('rev-parse', 'main')).toBe(box.git('rev-parse', 'HEAD^'));
  });

  test("keeps the job's identity, and takes the commit mode and message", async () => {
    const { box, remote } = checkout();
    box.git('config', 'user.name', 'Job');
    const two = planOf(change('a.txt', 'one'), change('b.txt', 'two'));
    await runAction(box, { plan: two, push: true, commit: 'each', message: '`id`' });
    expect(remote.git('log', '-2', '--format=%an %s')).toBe('Job `id` (b.txt)\nJob `id` (a.txt)');
  });

  test.each([
    [{}, 1, false],
    [{ 'fail-on-rejection': false }, 0, false],
    [{ 'push-partial': true }, 1, true],
    [{ 'push-partial': true, 'fail-on-rejection': false }, 0, true],
    [{ 'push-partial': true, check: 'exit 1' }, 1, false],
  ])('a partly rejected plan with %j', async (inputs, status, pushed) => {
    const { box, remote } = checkout();
    const partial = planOf(change('a.txt', 'one'), change('b.txt', 'absent'));
    expect((await runAction(box, { plan: partial, push: true, ...inputs })).status).toBe(status);
    expect(remote.git('show', 'main:a.txt')).toBe(pushed ? 'new' : 'one');
  });

  test('fails, and never forces, where the branch has moved', async () => {
    const { box, remote } = checkout();
    const theirs = remote.git('commit-tree', '-p', 'main', '-m', 'Theirs', 'main^{tree}');
    remote.git('update-ref', 'refs/heads/main', theirs);
    box.git('config', 'remote.origin.push', '+refs/heads/*:refs/heads/*');
    const { status, commands, summary, outputs } = await runAction(box, { plan, push: true });
    expect([status, outputs.pushed, remote.git('rev-parse', 'main')]).toEqual([3, undefined, theirs]);
    expect(commands.join()).toContain('The push to main was rejected. The branch has commits');
    expect(summary.match(/^## .*/gm)).toEqual(['## ❌ Not pushed', '## patchplan: 1 applied']);
  });

  test.each(['event', 'ref'])("refuses a pull request's merge commit, known by its %s", async (sign) => {
    const { box, remote } = checkout();
    const merge = box.commit({}, 'Merge');
    if (sign === 'ref') box.git('update-ref', 'refs/remotes/pull/7/merge', merge);
    box.commit({ 'c.txt': 'by an earlier step\n' });
    const env = sign === 'event' ? { GITHUB_REF: 'refs/pull/7/merge', GITHUB_SHA: merge } : {};
    const { status, report } = await runAction(box, { plan, push: true, branch: 'x' }, env);
    expect([status, report.error.message]).toEqual([2, expect.stringContaining('github.head_ref')]);
    expect([box.read('a.txt'), remote.git('branch')]).toEqual(['one\n', '* main']);
    box.git('reset', '-q', '--hard', 'origin/main');
    expect((await runAction(box, { plan, push: true }, env)).outputs.pushed).toBe('true');
  });

  test('needs a branch on a detached HEAD', async () => {
    const { box } = checkout();
    box.git('switch', '-q', '--detach');
    expect((await runAction(box, { plan, push: true })).report.error.message).toContain('Set the input branch');
  });
});

describe('at depth 1', () => {
  const OLD = 'alpha\nbeta\ngamma\n';
  const ADDED = Array.from({ length: 60 }, (_, at) => `added ${at}\n`).join('');
  const edits = [{ from: anchorOf(OLD, 2), replace: 'BETA' }];

  /** A checkout in which the line has moved far since the base, some commits ago. */
  function moved(commits = 0) {
    const source = repo({ 'a.txt': OLD });
    const [commit, blob] = [source.git('rev-parse', 'HEAD'), source.git('rev-parse', 'HEAD:a.txt')];
    source.commit({ 'a.txt': ADDED + OLD });
    for (let made = 0; made < commits; made++) source.git('commit', '-q', '--allow-empty', '-m', 'More');
    return { ...checkout(source), commit, blob };
  }

  async function expectCarried(box, base?: string, fileBase?: string) {
    const result = await runAction(box, {
      plan: JSON.stringify({ base, files: [{ path: 'a.txt', base: fileBase, edits }] }),
    });
    expect([result.status, result.commands]).toEqual([0, []]);
    expect(box.read('a.txt')).toBe(ADDED + OLD.replace('beta', 'BETA'));
  }

  test.each(['commit', 'blob', 'inferred'])('a base that is %s is fetched', async (kind) => {
    const { box, commit, blob } = moved();
    box.commit({}, 'A local commit, which origin lacks');
    await expectCarried(
      box,
      kind === 'commit' ? commit.slice(0, 7) : undefined,
      kind === 'blob' ? blob.slice(0, 12) : undefined,
    );
  });

  test('so is one beyond recent history', async () => {
    const { box, commit } = moved(205);
    await expectCarried(box, commit.slice(0, 7));
  });

  test.each([
    ['refs/heads/side', 9],
    ['refs/pull/1/head', 40],
  ])('so is one that only %s holds', async (ref, digits) => {
    const { box, remote, commit } = moved();
    const side = remote.git('commit-tree', '-p', commit, '-m', 'Side', `${commit}^{tree}`);
    remote.git('update-ref', ref, side);
    await expectCarried(box, side.slice(0, digits));
  });

  test('nothing is fetched for plans that need no history', async () => {
    const { box } = moved();
    expect((await runAction(box, { plan: planOf(change('a.txt', 'beta')) })).status).toBe(0);
    expect(box.git('rev-list', '--count', 'HEAD')).toBe('1');
  });

  test('a failed fetch is a warning, and the base is refused', async () => {
    const { box, commit } = moved();
    box.git('remote', 'set-url', 'origin', box.path('gone'));
    const { commands } = await runAction(box, {
      plan: JSON.stringify({ base: commit, files: [{ path: 'a.txt', edits }] }),
    });
    expect(commands).toEqual([
      expect.stringContaining('could not be fetched'),
      expect.stringContaining('base-missing'),
    ]);
  });
});

describe('tokens', () => {
  const basic = (token: string) => `Basic ${Buffer.from(`x-access-token:${token}`).toString('base64')}`;

  /** Serves the remote over HTTP on loopback, and notes the Authorization headers of each request. */
  async function served() {
    const { box, remote } = checkout();
    const seen = new Set<string>();
    const server = createServer((request, response) => {
      seen.add((request.headersDistinct.authorization ?? []).join(' and '));
      const [PATH_INFO, QUERY_STRING = ''] = request.url.split('?');
      const cgi = {
        PATH_INFO,
        QUERY_STRING,
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'],
      };
      const open = { GIT_PROJECT_ROOT: remote.path('..'), GIT_HTTP_EXPORT_ALL: '1', REMOTE_USER: 'job' };
      const backend = spawn('git', ['http-backend'], { env: { ...process.env, ...cgi, ...open } });
      request.pipe(backend.stdin.on('error', () => {}));
      backend.stdout
        .toArray()
        .then((chunks) => response.socket.end(Buffer.concat([Buffer.from('HTTP/1.0 200 OK\r\n'), ...chunks])));
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${server.address().port}`;
    box.git('remote', 'set-url', 'origin', `${url}/tree`);
    return { box, seen, url };
  }

  test.each([
    ["the job's", undefined, undefined, JOB_TOKEN],
    ["the checkout's", undefined, 'kept', 'kept'],
    ["the input's", 'given', 'kept', 'given'],
  ])('a push sends only %s, and stores none', async (_, token, kept, sent) => {
    const { box, seen, url } = await served();
    if (kept) box.git('config', `http.${url}/.extraheader`, `Authorization: ${basic(kept)}`);
    const config = box.read('.git/config');
    const { outputs } = await runAction(box, { plan, push: true, token }, { GITHUB_SERVER_URL: url, no_proxy: '*' });
    expect([outputs.pushed, [...seen], box.read('.git/config')]).toEqual(['true', [basic(sent)], config]);
  });

  test('another server gets none', async () => {
    const { box, seen } = await served();
    await runAction(box, { plan, push: true }, { GITHUB_SERVER_URL: 'https://git.example.com', no_proxy: '*' });
    expect([...seen]).toEqual(['']);
  });

  test("the check and commit hooks get no secret and none of the runner's files, and no hook runs at the push", async () => {
    const { box } = checkout();
    box.write({ 'check.js': "require('fs').writeFileSync('check.env', JSON.stringify(process.env))" });
    addHook(box, 'pre-commit', 'env > hook.env');
    addHook(box, 'pre-push', 'exit 1');
    addHook(box, 'reference-transaction', 'env >> hook.env');
    const names = [
      'GITHUB_TOKEN',
      'GH_TOKEN',
      'NODE_AUTH_TOKEN',
      'ACTIONS_ID_TOKEN_REQUEST_URL',
      'GITHUB_ENV',
      'GITHUB_PATH',
      'MY_API_KEY',
    ];
    const env = {
      ...Object.fromEntries(names.map((name) => [name, 'hunter2'])),
      ODD: `ghs_hunter2${'x'.repeat(30)}`,
      PLAIN: 'stays',
    };
    const { outputs } = await runAction(box, { plan, push: true, token: 'hunter2', check: 'node check.js' }, env);
    expect(outputs.pushed).toBe('true');
    for (const text of [box.read('check.env'), box.read('hook.env')]) {
      expect(text).toContain('stays');
      expect(text).not.toMatch(new RegExp(`hunter2|${JOB_TOKEN}|GITHUB_OUTPUT|GITHUB_STEP_SUMMARY`));
    }
  });

  test("a token in git's numbered variables does not break git", async () => {
    const env = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'other.token', GIT_CONFIG_VALUE_0: `ghs_${'x'.repeat(30)}` };
    expect((await runAction(checkout().box, { plan, push: true }, env)).outputs.pushed).toBe('true');
  });

  test.each([
    ['http.https://git.example.com/.extraheader', 'AUTHORIZATION: basic abc'],
    ['remote.other.url', 'https://user:abc@git.example.com/x'],
    [`url.https://ghs_${'x'.repeat(30)}@git.example.com/.insteadOf`, 'https://git.example.com/'],
    ['core.sshCommand', 'ssh -i "$RUNNER_TEMP/key"'],
  ])('a check is refused beside credentials in %s', async (key, value) => {
    const { box } = checkout();
    box.git('config', '--file', '.git/included', key, value);
    box.git('config', 'include.path', 'included');
    const { status, report } = await runAction(box, { plan, check: 'exit 0' });
    expect([status, report.error.message]).toEqual([2, expect.stringContaining('persist-credentials: false')]);
  });
});
