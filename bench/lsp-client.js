// A language server, started as an editor starts it.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import { elapsed, median, sampled } from './report.js';

/**
 * @typedef {object} Editor
 * @property {import('vscode-jsonrpc').MessageConnection} client
 * @property {(uri: string, text: string) => Promise<void>} open
 * @property {(uri: string, text: string) => Promise<void>} change
 * @property {(uri: string, isBroken: boolean) => Promise<void>} verdict Ends when the file has an error, or has none.
 * @property {() => number} stop Returns the server's peak memory, in MB.
 */

/** @type {(command: string[], folder: string, settings?: Record<string, object>) => Promise<Editor>} */
export async function startServer([program, ...args], folder, settings = {}) {
  const server = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const client = createMessageConnection(server.stdout, server.stdin);
  client.onRequest((method, params) =>
    method === 'workspace/configuration' ? params.items.map(({ section }) => settings[section] ?? {}) : null,
  );
  client.listen();
  const workspace = {
    configuration: true,
    workspaceFolders: true,
    workspaceEdit: { documentChanges: true },
    didChangeWatchedFiles: { dynamicRegistration: true },
  };
  await client.sendRequest('initialize', { rootUri: pathToFileURL(folder).href, capabilities: { workspace } });
  await client.sendNotification('initialized', {});
  let version = 0;
  return {
    client,
    open: (uri, text) =>
      client.sendNotification('textDocument/didOpen', {
        textDocument: { uri, languageId: 'yaml', version: ++version, text },
      }),
    change: (uri, text) =>
      client.sendNotification('textDocument/didChange', {
        textDocument: { uri, version: ++version },
        contentChanges: [{ text }],
      }),
    verdict: (uri, isBroken) =>
      new Promise((done) =>
        client.onNotification('textDocument/publishDiagnostics', (published) => {
          if (published.uri === uri && published.diagnostics.some(({ severity }) => severity <= 2) === isBroken) done();
        }),
      ),
    stop() {
      const kilobytes = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))[1];
      client.dispose();
      server.kill();
      return Number(kilobytes) / 1024;
    },
  };
}

/**
 * Sends the sound and the broken text in turn, and waits for each verdict.
 * @type {(editor: Editor, uri: string, texts: [sound: string, broken: string], count: number) => Promise<number>}
 */
export const editMs = async (editor, uri, texts, count) =>
  median(
    await sampled(count, async (n) => {
      await sleep(50);
      return elapsed(() => Promise.all([editor.verdict(uri, n % 2 === 1), editor.change(uri, texts[n % 2])]));
    }),
  );
