// Only `tools sync` opens a socket. Each command is run under strace, and one that has no run here fails the test.
import { execFile, execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { mcpform } from '../support.js';
import { MCPFORM, expect, listing, test, tool } from './support.js';

const AGENT = 'agents/a.yaml';
const REFUSED = { type: 'session.error', error: { type: 'mcp_authentication_failed_error', mcp_server_name: 'docs' } };

function editorSession(project) {
  const uri = pathToFileURL(join(project.folder, AGENT)).href;
  const textDocument = { uri, languageId: 'yaml', version: 1, text: readFileSync(new URL(uri), 'utf8') };
  const messages = [
    { id: 1, method: 'initialize', params: { capabilities: {} } },
    { method: 'initialized', params: {} },
    { method: 'textDocument/didOpen', params: { textDocument } },
    { id: 2, method: 'textDocument/hover', params: { textDocument, position: { line: 5, character: 12 } } },
    { id: 3, method: 'shutdown' },
    { method: 'exit' },
  ];
  const bodies = messages.map((message) => JSON.stringify({ jsonrpc: '2.0', ...message }));
  return bodies.map((body) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`).join('');
}

/** By command: its arguments, and what it reads. An exit status of 2 fails, since such a run may have stopped early. */
const runsOn = (project, url) => ({
  check: [['--fix']],
  access: [[]],
  show: [[AGENT]],
  diff: [['--base', 'HEAD']],
  import: [['client.json', '--server', 'docs']],
  export: [[AGENT, '--to', 'curl']],
  init: [[]],
  completions: [['bash']],
  explain: [['-'], JSON.stringify(REFUSED)],
  lsp: [[], editorSession(project)],
  'edit add': [[AGENT, 'more', `${url}/more`]],
  'edit set': [[AGENT, 'docs', 'search', 'off']],
  'edit rename': [[AGENT, 'docs', 'wiki']],
  'edit move-url': [[url, `${url}/moved`]],
  'edit remove': [[AGENT, 'wiki']],
});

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
  const server = await serve(listing([tool('search')]));
  project.has({ docs: server.url });
  const runs = runsOn(project, server.url);
  expect(commands().sort()).toEqual([...Object.keys(runs), 'tools sync'].sort());
  project.write('client.json', { mcpServers: { docs: { type: 'http', url: server.url } } });
  project.write('reply.json', { tools: [tool('search')] });
  const git =
    'rm -r .git && git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm base';
  execFileSync('sh', ['-c', git], { cwd: project.folder, env: { PATH: process.env.PATH } });

  expect(await socketsOf(project, ['tools', 'sync', '--from', 'docs=reply.json'])).toEqual([]);
  for (const [command, [args, input]] of Object.entries(runs))
    expect(await socketsOf(project, [...command.split(' '), ...args], input), command).toEqual([]);
  expect(server.requests).toEqual([]);
  project.has({ docs: server.url });
  expect(await socketsOf(project, ['tools', 'sync', '--allow-private'])).not.toEqual([]);
});
