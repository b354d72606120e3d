// The language server against yaml-language-server with the schema, on the typical agent.
import { spawn } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import { agents, withBrokenUrl } from './agents.js';
import { median, printRatio, sampled } from './report.js';

const folder = resolve('fixtures/lsp');
const uri = pathToFileURL(`${folder}/agent.yaml`).href;
const texts = [agents.typical, withBrokenUrl(agents.typical)];
// Without its schema store, the peer fetches nothing.
const yaml = { schemas: { [pathToFileURL('agent.schema.json').href]: '*.yaml' }, schemaStore: { enable: false } };

/** @type {(command: string[]) => Promise<{ firstMs: number, editMs: number, megabytes: number }>} */
async function session([program, ...args]) {
  const started = performance.now();
  const server = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const client = createMessageConnection(server.stdout, server.stdin);
  /** Ends when the server says that the file has an error, or that it has none. */
  const verdict = (isBroken) =>
    new Promise((done) =>
      client.onNotification('textDocument/publishDiagnostics', ({ diagnostics }) => {
        if (diagnostics.some(({ severity }) => severity <= 2) === isBroken) done();
      }),
    );
  client.onRequest((method, params) =>
    method === 'workspace/configuration' ? params.items.map(({ section }) => (section === 'yaml' ? yaml : {})) : null,
  );
  client.listen();
  const workspace = {
    configuration: true,
    workspaceFolders: true,
    didChangeWatchedFiles: { dynamicRegistration: true },
  };
  await client.sendRequest('initialize', { rootUri: pathToFileURL(folder).href, capabilities: { workspace } });
  const first = verdict(true);
  await client.sendNotification('initialized', {});
  const textDocument = { uri, languageId: 'yaml', version: 1, text: texts[1] };
  await client.sendNotification('textDocument/didOpen', { textDocument });
  await first;
  const firstMs = performance.now() - started;
  const edits = await sampled(20, async (n) => {
    await sleep(50);
    const [changed, start] = [verdict(n % 2 === 1), performance.now()];
    const change = { textDocument: { uri, version: n + 2 }, contentChanges: [{ text: texts[n % 2] }] };
    await client.sendNotification('textDocument/didChange', change);
    await changed;
    return performance.now() - start;
  });
  const megabytes = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))[1]) / 1024;
  client.dispose();
  server.kill();
  return { firstMs, editMs: median(edits), megabytes };
}

mkdirSync(`${folder}/.git`, { recursive: true });
writeFileSync(new URL(uri), texts[1]);
const ours = await sampled(5, () => session(['../target/release/mcpform', 'lsp']));
const theirs = await sampled(5, () => session(['node_modules/.bin/yaml-language-server', '--stdio']));
for (const [measure, key, target] of [
  ['first problem (ms)', 'firstMs', 0.1],
  ['edit to problem (ms)', 'editMs', 0.02],
  ['peak memory (MB)', 'megabytes', 0.2],
]) {
  const [own, peer] = [ours, theirs].map((runs) => median(runs.map((run) => run[key])));
  printRatio(`Language server, ${measure}`, own, 'yaml-language-server', peer, target);
}
