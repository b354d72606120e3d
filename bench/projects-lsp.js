// Times the language server in a generated repository.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { editMs, startServer } from './lsp-client.js';
import { elapsed } from './report.js';
import { SHARED } from './repository.js';

/** @type {(binary: string, folder: string) => Promise<Record<string, number>>} */
export async function serverMs(binary, folder) {
  /** Each file opens with a mistake. */
  const file = (path, sound, broken) => {
    const text = readFileSync(`${folder}/${path}`, 'utf8');
    return { uri: pathToFileURL(`${folder}/${path}`).href, texts: [text, text.replace(sound, broken)] };
  };
  const agent = file('agents/a0.yaml', 'https://', 'xhttps://');
  const include = file(SHARED, 'name: s0', 'name: xs0');
  const started = performance.now();
  const editor = await startServer([binary, 'lsp'], folder);
  const open = ({ uri, texts }) => Promise.all([editor.verdict(uri, true), editor.open(uri, texts[1])]);
  const askAt = (word, method, params) => {
    const lines = agent.texts[0].split('\n');
    const line = lines.findIndex((text) => text.includes(word));
    const spot = { textDocument: { uri: agent.uri }, position: { line, character: lines[line].indexOf(word) + 1 } };
    return elapsed(async () => {
      if (!(await editor.client.sendRequest(method, { ...spot, ...params }))) throw new Error(`No answer to ${method}`);
    });
  };
  await open(agent);
  const row = { 'Server: first problem': performance.now() - started };
  row['Server: an edit to an agent'] = await editMs(editor, agent.uri, agent.texts, 9);
  await open(include);
  row['Server: an edit to an include'] = await editMs(editor, include.uri, include.texts, 9);
  row['Server: hover'] = await askAt('https://', 'textDocument/hover');
  row['Server: references'] = await askAt('https://', 'textDocument/references', {
    context: { includeDeclaration: true },
  });
  row['Server: rename'] = await askAt('s0', 'textDocument/rename', { newName: 'docs' });
  editor.stop();
  return row;
}
