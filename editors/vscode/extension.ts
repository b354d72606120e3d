// Starts `mcpform lsp`, which does all the rest.
import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { promisify } from 'node:util';
import { type ExtensionContext, commands, window, workspace } from 'vscode';
import { LanguageClient } from 'vscode-languageclient/node';

const SETTING = 'mcpform.path';

let client: LanguageClient | undefined;
/** Restarts wait for each other, so that two servers never run. */
let restarts = Promise.resolve();

async function reportMissing(program: string): Promise<void> {
  const choice = await window.showErrorMessage(
    `Cannot run "${program} lsp". Install mcpform, or give its full path in the setting ${SETTING}.`,
    'Open the setting',
  );
  if (choice) await commands.executeCommand('workbench.action.openSettings', SETTING);
}

async function start(): Promise<void> {
  const program = workspace.getConfiguration().get<string>(SETTING) || 'mcpform';
  // Not the workspace folder, where Windows would look for the program before it looks on the PATH.
  const options = { cwd: homedir() };
  try {
    await promisify(execFile)(program, ['lsp', '--help'], options);
  } catch {
    void reportMissing(program);
    return;
  }
  // By name and not by language, since other extensions claim some of these files for languages of their own.
  const documentSelector = ['**/*.{yaml,yml,json,jsonl,md,markdown}', '**/mcpform.{toml,lock}'].map((pattern) => ({
    scheme: 'file',
    pattern,
  }));
  client = new LanguageClient('mcpform', { command: program, args: ['lsp'], options }, { documentSelector });
  await client.start();
}

export async function deactivate(): Promise<void> {
  const running = client;
  client = undefined;
  if (running?.isRunning()) await running.dispose();
}

function restart(): Promise<void> {
  restarts = restarts.then(deactivate, deactivate).then(start);
  return restarts;
}

export async function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(
    commands.registerCommand('mcpform.restart', restart),
    workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(SETTING) && restart()),
  );
  await restart();
}
