// What a sync does to mcpform.lock, and says about it.
import { execFile } from 'node:child_process';
import { readFileSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { MCPFORM, agentWith, expect, listing, paging, send, test, tool } from './support.js';

const ALLOW = '    default_config:\n      permission_policy:\n        type: always_allow\n';
const ONLY_SEARCH =
  '    default_config:\n      enabled: false\n    configs:\n      - name: search\n        enabled: true\n';
const search = tool('search', { description: 'Finds.\nQuickly.', annotations: { readOnlyHint: true } });

test('every stage is synced from any folder, and a second sync changes nothing', async ({ project, serve }) => {
  let tools = [search, tool('add')];
  const server = await serve(paging(() => ({ tools })));
  project.has({ docs: `${server.url}/\${STAGE}` });
  project.write('mcpform.toml', '[stages.a]\nvars = { STAGE = "a" }\n[stages.b]\nvars = { STAGE = "b" }\n');
  const first = await project.synced(0, [], { cwd: 'agents' });
  expect(first.stdout).toContain(`\`docs\` (${server.url}/a) has 2 tools, 1 of them read-only\n`);
  expect(first.stderr).toBe('Listed 2 servers. Wrote ../mcpform.lock.\n');
  expect(project.pinned).toEqual({ [`${server.url}/a`]: ['add', 'search'], [`${server.url}/b`]: ['add', 'search'] });
  expect(readdirSync(project.folder).sort()).toEqual(['.git', 'agents', 'mcpform.lock', 'mcpform.toml']);
  expect(statSync(project.lockPath).mode).toBe(statSync(join(project.folder, 'mcpform.toml')).mode);

  const checkedOut = `\ufeff${project.lock.replaceAll('\n', '\r\n')}`;
  project.write('mcpform.lock', checkedOut);
  tools = tools.toReversed();
  expect(await project.sync()).toEqual({
    status: 0,
    stdout: '',
    stderr: 'Listed 2 servers. mcpform.lock is up to date.\n',
  });
  expect(project.lock).toBe(checkedOut);
  const { grants } = JSON.parse((await project.run(['access', '--format', 'json'])).stdout);
  expect(grants).toContainEqual(expect.objectContaining({ tool: 'search', hint: 'read_only' }));
});

test('--check says what changed and who gets it, and writes nothing', async ({ project, serve }) => {
  let tools = [search, tool('old'), tool('same')];
  const server = await serve(paging(() => ({ tools })));
  project.has({ docs: server.url }, ALLOW);
  project.write('agents/b.yaml', agentWith({ wiki: server.url }, ONLY_SEARCH));
  expect((await project.synced(1, ['--check'])).stdout).toContain('is not pinned\n  `old`');
  expect(project.lock).toBeUndefined();
  await project.synced(0);
  await project.synced(0, ['--check']);

  const before = project.lock;
  const changed = tool('search', { description: 'Finds.\n::stop::\u001b[2J', inputSchema: { required: ['key'] } });
  tools = [changed, tool('same'), tool('erase\n', { annotations: { destructiveHint: true } })];
  const { stdout } = await project.synced(1, ['--check']);
  expect(stdout.split('\n')).toEqual([
    `\`docs\` or \`wiki\` (${server.url})`,
    '  `erase\\n` (destructive) is new',
    '    at allow: agents/a.yaml',
    '  `old` is gone',
    '    at allow: agents/a.yaml',
    '  `search` changed its hint, read-only → may be destructive, and changed its `description` and `schema`',
    '    - Quickly.',
    '    + ::stop::\\u{1b}[2J',
    '    at allow: agents/a.yaml',
    '    at ask: agents/b.yaml',
    '',
  ]);
  expect(project.lock).toBe(before);
  expect((await project.synced(0)).stdout).toBe(stdout);
  await project.synced(0, ['--check']);
});

test('a failure outweighs a change under --check', async ({ project, serve }) => {
  const [good, bad] = [await serve(listing([search])), await serve((_, response) => send(response, 401, {}))];
  project.has({ good: good.url, bad: bad.url });
  expect((await project.synced(2, ['--check'])).stdout).toContain('`search` (read-only) is new');
});

test('a server that is gone is dropped only when the whole project is known', async ({ project, serve }) => {
  const server = await serve(listing([search]));
  const other = agentWith({ other: `${server.url}/other` });
  project.has({ docs: server.url });
  project.write('agents/b.yaml', other);
  await project.synced(0);
  const before = project.lock;
  for (const [text, words] of [
    [agentWith({ other: '${OTHER_URL}' }), 'needs a value for `OTHER_URL`'],
    [agentWith({ other: 'no url' }), 'its URL is not valid'],
    [other.replace('mcp_servers:', 'mcp_servers: ['), 'the servers of `agents/b.yaml` cannot all be read'],
    [`${other.split('  - ')[0]}  - ./missing.yaml\n`, 'the servers of `agents/b.yaml` cannot all be read'],
  ]) {
    project.write('agents/b.yaml', text);
    expect((await project.synced(2)).stderr).toContain(words);
    expect(project.lock).toBe(before);
  }
  project.write('agents/b.yaml', agentWith({ docs: server.url }));
  await project.synced(0, ['docs']);
  await project.synced(1, ['--check']);
  expect(project.lock).toBe(before);
  expect((await project.synced(0)).stdout).toBe(`\`${server.url}/other\` is no longer a server of any agent\n`);
  expect(Object.keys(project.pinned)).toEqual([server.url]);
});

test('a lock that cannot be read, or lies outside, is left as it is', async ({ project, serve }, info) => {
  const server = await serve(listing([search]));
  project.has({ docs: server.url });
  const outside = info.outputPath('outside');
  writeFileSync(outside, '{"version": 1, "servers": {}}');
  symlinkSync(outside, project.lockPath);
  expect((await project.synced(2)).stderr).toContain('inside the repository');
  expect(readFileSync(outside, 'utf8')).toBe('{"version": 1, "servers": {}}');

  project.folder = join(project.folder, 'inner');
  project.has({ docs: server.url });
  for (const text of ['<<<<<<< ours\n{}\n', '{"version": 2}', '', 'notes']) {
    project.write('mcpform.lock', text);
    expect((await project.synced(2)).stderr).toContain('It is left as it is');
    expect(project.lock).toBe(text);
  }
  expect(server.requests).toEqual([]);
});

test('--from takes a whole saved reply for exactly one server', async ({ project, serve }) => {
  const server = await serve(listing([]));
  const [one, two] = [`${server.url}?a=1`, `${server.url}?a=2`];
  project.has({ docs: one, only: `${server.url}/\${UNSET}` });
  project.write('agents/b.yaml', agentWith({ docs: two }));
  project.write('whole.json', { jsonrpc: '2.0', id: 1, result: { tools: [search] } });
  project.write('part.json', { tools: [search], nextCursor: '2' });
  for (const [argument, words] of [
    ['docs=whole.json', 'give --from one URL'],
    ['onyl=whole.json', 'the closest is `only`'],
    ['only=part.json', 'only a part of the list'],
    ['only=missing.json', 'cannot read missing.json'],
    ['only', 'write --from SERVER=FILE'],
  ])
    expect((await project.synced(2, ['--from', argument])).stderr).toContain(words);
  expect(project.lock).toBeUndefined();
  await project.synced(
    0,
    [one, two, 'only'].flatMap((server) => ['--from', `${server}=whole.json`]),
  );
  expect(Object.values(project.pinned)).toEqual([['search'], ['search'], ['search']]);
  expect(server.requests).toEqual([]);
});

test('a folder with no agents keeps its lock', async ({ project }) => {
  const lock = '{"version": 1, "servers": {"https://mcp.example.com/mcp": {}}}';
  project.write('mcpform.lock', lock);
  expect((await project.synced(2)).stderr).toContain('no agents were found');
  expect(project.lock).toBe(lock);
});

test('a terminal is shown the progress', async ({ project, serve }) => {
  project.has({ docs: (await serve(listing([search]))).url });
  const onTerminal = ['-c', 'import pty, sys; pty.spawn(sys.argv[1:])', MCPFORM, 'tools', 'sync', '--allow-private'];
  const running = promisify(execFile)('python3', onTerminal, { cwd: project.folder });
  running.child.stdin.end();
  expect((await running).stdout).toMatch(/Asking servers: 0 of 1 done\r.*1 of 1 done\r +\rListed 1 server/s);
});
