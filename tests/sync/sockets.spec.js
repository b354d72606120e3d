// Only `tools sync` opens a socket. Each command is run under strace, and one that has no run here fails the test.
import { execFile, execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { mcpform } from '../support.js';
import { MCPFORM, expect, listing, test, tool } from './support.js';

const AGENT = 'agents/a.yaml';

/** By command: its arguments, and what it reads. Each run must reach a verdict, or it might have stopped before connecting. */
const RUNS = {
  check: [['--fix']],
  access: [[]],
  show: [[AGENT]],
  diff: [['--base', 'HEAD']],
  import: [['client.json', '--server', 'docs']],
  export: [[AGENT, '--to', 'curl']],
  init: [[]],
  completions: [['bash']],
};

/** The commands beneath `words`, as the help lists them. */
function commands(words = []) {
  const section = /^Commands:\n(.*?)\n\n/ms.exec(mcpform([...words, '--help']).stdout)?.[1];
  const names = section?.match(/(?<=^ {2})\S+/gm).filter((name) => name !== 'help');
  return names ? names.flatMap((name) => commands([...words, name])) : [words.join(' ')];
}

async function socketsOf(project, args, input = '') {
  const log = test.info().outputPath('trace');
  const traced = ['--follow-forks', '--trace=socket', '--output', log, MCPFORM, ...args];
  await new Promise((done, fail) =>
    execFile('strace', traced, { cwd: project.folder }, (error) =>
      error && error.code !== 1 ? fail(error) : done(),
    ).stdin.end(input),
  );
  const trace = readFileSync(log, 'utf8');
  expect(trace).toContain('+++ exited');
  // The C library tries a local socket of its own when git looks up a user.
  return trace.match(/socket\((?!AF_UNIX).*/g) ?? [];
}

test.skip(process.platform !== 'linux', 'strace is for Linux.');

test('no command but `tools sync` opens a socket', async ({ project, serve }) => {
  expect(commands().sort()).toEqual([...Object.keys(RUNS), 'tools sync'].sort());
  const server = await serve(listing([tool('search')]));
  project.has({ docs: server.url });
  project.write('client.json', { mcpServers: { docs: { type: 'http', url: server.url } } });
  project.write('reply.json', { tools: [tool('search')] });
  const git =
    'rm -r .git && git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm base';
  execFileSync('sh', ['-c', git], { cwd: project.folder, env: { PATH: process.env.PATH } });

  expect(await socketsOf(project, ['tools', 'sync', '--from', 'docs=reply.json'])).toEqual([]);
  for (const [command, [args, input]] of Object.entries(RUNS))
    expect(await socketsOf(project, [...command.split(' '), ...args], input), command).toEqual([]);
  expect(server.requests).toEqual([]);
  expect(await socketsOf(project, ['tools', 'sync', '--allow-private'])).not.toEqual([]);
});
