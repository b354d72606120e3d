// The language server against yaml-language-server with the schema, on the typical agent.
import { mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { agents, withBrokenUrl } from './agents.js';
import { editMs, startServer } from './lsp-client.js';
import { median, printRatio, sampled } from './report.js';

const folder = resolve('fixtures/lsp');
const uri = pathToFileURL(`${folder}/agent.yaml`).href;
const texts = [agents.typical, withBrokenUrl(agents.typical)];
// Without its schema store, the peer fetches nothing.
const yaml = { schemas: { [pathToFileURL('agent.schema.json').href]: '*.yaml' }, schemaStore: { enable: false } };

/** @type {(command: string[]) => Promise<{ firstMs: number, editMs: number, megabytes: number }>} */
async function session(command) {
  const started = performance.now();
  const editor = await startServer(command, folder, { yaml });
  await Promise.all([editor.verdict(uri, true), editor.open(uri, texts[1])]);
  const firstMs = performance.now() - started;
  return { firstMs, editMs: await editMs(editor, uri, texts, 20), megabytes: editor.stop() };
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
