import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { change, planOf } from '../action/job.ts';
import { anchorOf, PROJECT, repo, Sandbox, tempFolder } from '../support/sandbox.ts';
import { exec, recipe, shared, succeed } from './support.ts';

const APPLY = "Apply an agent's plan and push a branch";
const PREVIEW = 'Dry-run the plans in a pull request';
const FAN_OUT = 'Fan one plan out over many repositories';

/** act looks for an outward address as it starts, so it only ever runs in a namespace with nothing but loopback. */
const ISOLATED = [
  ...['unshare', '--net', ...(process.getuid() === 0 ? [] : ['--map-root-user'])],
  ...['sh', '-ec', 'ip link set lo up; exec "$@"', 'sh'],
];

/** Bare repositories, and act to run workflows against them. */
class Hub {
  folder = tempFolder();

  host(name: string, source: Sandbox) {
    const remote = new Sandbox(join(this.folder, name));
    remote.git('clone', '-q', '--mirror', source.root, '.');
    return remote;
  }

  act(workflow: string, event: string, payload = {}, ...flags: string[]) {
    const box = repo({ '.github/workflows/w.yml': workflow, 'event.json': JSON.stringify(payload) });
    const home = tempFolder();
    const command = [
      ...['act', event, '--eventpath', 'event.json', '-P', 'ubuntu-latest=-self-hosted', '--no-skip-checkout'],
      ...['--action-offline-mode', '--no-cache-server', '--container-daemon-socket', '-', '--action-cache-path', home],
      ...['--cache-server-addr', '127.0.0.1', '--artifact-server-addr', '127.0.0.1'],
      ...['--local-repository', `OWNER/patchplan@v0=${shared('source')}`],
      ...['--local-repository', `actions/checkout@v7=${join(PROJECT, 'test/hosts/checkout')}`],
      ...['--secret', 'GITHUB_TOKEN=job-token', '--secret', 'FLEET_TOKEN=fleet-token', ...flags],
    ];
    return exec(box.root, [...ISOLATED, ...command], {
      ACT_DISABLE_VERSION_CHECK: '1',
      HOME: home,
      XDG_CACHE_HOME: home,
      GIT_CONFIG_GLOBAL: '/dev/null',
      REMOTES: this.folder,
      npm_config_cache: shared('npm'),
      npm_config_offline: 'true',
      npm_config_registry: succeed(PROJECT, ['npm', 'config', 'get', 'registry']).trim(),
    });
  }
}

/** A workflow that uses the Action, and then prints its outputs and what it left in the workspace. */
const workflowWith = (inputs: object, env = {}) =>
  stringify({
    on: ['push', 'pull_request'],
    env,
    jobs: {
      job: {
        'runs-on': 'ubuntu-latest',
        steps: [
          { uses: 'actions/checkout@v7' },
          { id: 'it', uses: 'OWNER/patchplan@v0', with: inputs },
          {
            if: 'always()',
            env: { OUTPUTS: '${{ toJSON(steps.it.outputs) }}' },
            run: 'echo outputs $OUTPUTS; echo "left [$(git status --porcelain --ignored)]"',
          },
        ],
      },
    },
  });

const outputsIn = (log: string) => JSON.parse(/outputs (\{.*\})/.exec(log)[1]);
const passed = (result) => expect(result.status, result.output).toBe(0);

function withPullRequest(files: Record<string, string>) {
  const source = repo({ 'a.txt': 'one\n' });
  source.git('switch', '-qc', 'topic');
  source.commit(files);
  source.git('switch', '-q', '--detach', 'main');
  source.git('merge', '-q', '--no-ff', 'topic', '-m', 'Trial merge');
  source.git('update-ref', 'refs/pull/7/merge', 'HEAD');
  source.git('switch', '-q', 'main');
  return source;
}
const PULL_REQUEST = { number: 7, pull_request: { number: 7, head: { ref: 'topic' }, base: { ref: 'main' } } };

test("the manual's first workflow fetches a base, checks, and pushes a branch; a failed check pushes nothing", () => {
  const [hub, old] = [new Hub(), 'alpha\nbeta\n'];
  const source = repo({ 'a.txt': old, Makefile: 'test:\n\tgrep -q good a.txt\n' });
  const base = source.git('rev-parse', '--short', 'HEAD');
  source.commit({ 'a.txt': 'new\n'.repeat(60) + old });
  const remote = hub.host('OWNER/self', source);
  const dispatch = (replace: string) => {
    const plan = stringify({ base, files: [{ path: 'a.txt', edits: [{ from: anchorOf(old, 2), replace }] }] });
    return hub.act(recipe('action.md', APPLY), 'workflow_dispatch', { inputs: { plan } });
  };
  expect(dispatch('bad')).toEqual({ status: 1, output: expect.stringContaining('check failed') });
  expect(remote.git('branch')).toBe('* main');
  const text = 'good "$(exit 1)" `exit 1` \'';
  passed(dispatch(text));
  expect(remote.git('show', 'patchplan/1:a.txt')).toBe(`${'new\n'.repeat(60)}alpha\n${text}`);
});

test("the manual's preview annotates a pull request's plan", () => {
  const hub = new Hub();
  hub.host('OWNER/self', withPullRequest({ '.patchplan/p.json': planOf(change('a.txt', 'absent')) }));
  const { status, output } = hub.act(recipe('action.md', PREVIEW), 'pull_request', PULL_REQUEST);
  expect(status).toBe(1);
  expect(output).toMatch(/::error title=no-match,file=.patchplan\/p.json,line=\d+::/);
  expect(output).toContain('## patchplan: 1 rejected (dry run');
});

test("the manual's matrix pushes where the plan fits, and fails where it does not", () => {
  const hub = new Hub();
  hub.host('OWNER/self', repo({ 'plans/upgrade.yaml': planOf(change('a.txt', 'one')) }));
  const [api, web] = [
    hub.host('OWNER/api', repo({ 'a.txt': 'one\n' })),
    hub.host('OWNER/web', repo({ 'a.txt': '?\n' })),
  ];
  const { status, output } = hub.act(recipe('action.md', FAN_OUT), 'workflow_dispatch');
  expect([status, output]).toEqual([1, expect.stringContaining('no-match')]);
  expect([api.git('show', 'patchplan/upgrade-1:a.txt'), web.git('branch')]).toEqual(['new', '* main']);
});

test('a partial push fails the step but sets the outputs, obeys no command in a file, and leaves nothing behind', () => {
  const hub = new Hub();
  const hostile = '::set-output name=applied::99\n##[add-mask]outputs\n';
  const plan = planOf(change('a.txt', 'one'), change('b.txt', '##[add-mask]output!'));
  const remote = hub.host('OWNER/self', repo({ 'a.txt': 'one\n', 'b.txt': hostile, '.patchplan/p.json': plan }));
  const inputs = { push: true, 'push-partial': true, check: '! env | grep -e job-token -e GITHUB_ENV' };
  const { status, output } = hub.act(workflowWith(inputs, { NODE_ENV: 'production' }), 'push');
  expect(status).toBe(1);
  const commit = remote.git('rev-parse', 'main');
  expect(outputsIn(output)).toMatchObject({ applied: '1', rejected: '1', pushed: 'true', commit });
  expect(output).toContain('left []');
});

test("a pull request's merge commit is not pushed", () => {
  const hub = new Hub();
  const remote = hub.host('OWNER/self', withPullRequest({ '.patchplan/p.json': planOf(change('a.txt', 'one')) }));
  const refs = remote.git('show-ref');
  const { status, output } = hub.act(workflowWith({ push: true, branch: 'topic' }), 'pull_request', PULL_REQUEST);
  expect([status, outputsIn(output).pushed, remote.git('show-ref')]).toEqual([1, 'false', refs]);
  expect(output).toContain('merge commit, which is never pushed');
});

test("the project's CI replays its fixtures through the Action", () => {
  const hub = new Hub();
  hub.host('OWNER/self', new Sandbox(shared('source')));
  const workflow = readFileSync(join(PROJECT, '.github/workflows/ci.yml'), 'utf8');
  const result = hub.act(workflow, 'push', {}, '--job', 'replay', '--matrix', 'os:ubuntu-latest');
  passed(result);
  expect(result.output).toMatch(/[1-9]\d* passed, 0 failed/);
});

test("actionlint accepts the project's workflows and the manual's", () => {
  const box = new Sandbox();
  box.git('clone', '-q', shared('source'), '.');
  // Only as a local action are its inputs checked.
  for (const [at, heading] of [APPLY, PREVIEW, FAN_OUT].entries())
    box.write({ [`.github/workflows/${at}.yml`]: recipe('action.md', heading).replaceAll('OWNER/patchplan@v0', './') });
  expect(exec(box.root, ['actionlint'])).toEqual({ status: 0, output: '' });
});
