// Runs what `export` writes, with the official SDKs, against a server that records the request.
import { execFile, spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { transform } from 'esbuild';
import { expect, listen, mcpform, test } from './support.js';

const AWKWARD = [
  '"it\'s"',
  '`id`',
  '$(id) ${HOME} $HOME',
  'a\\nb\\',
  'JSON',
  'EOF',
  '---',
  '"""',
  '</script>',
  '\t#: no',
  '\u0000\u007f\u0085\u2028\ufeff',
  '🙂 é',
];
const TYPED = [
  'yes',
  'No',
  'on',
  'y',
  '~',
  'null',
  '1e3',
  '0o17',
  '012',
  '1_000',
  '12:30',
  '2026-01-01',
  '<<',
  '=',
  '.5',
  'e3',
  '',
  ' a',
  'a ',
  '- a',
  '*a',
  '&a',
  '!a',
  '%a',
  '@a',
];
const properties = Object.fromEntries([...TYPED, ...AWKWARD, '__proto__'].map((key) => [key, { const: key }]));
const schema = {
  type: 'object',
  properties: { all: { properties, minimum: 1.5e-7, maximum: 1e21, default: null, enum: [true, false, -1, [], {}] } },
};
const AGENT = {
  name: AWKWARD[2],
  model: 'claude-opus-5',
  tools: [{ type: 'custom', name: 'x', description: AWKWARD.join('\n'), input_schema: schema }],
  system: AWKWARD.slice(0, 9).join('\n'),
  timeout: 3,
};

const exported = (input, to) => mcpform(['export', '-', '--to', to], { input }).stdout;

function readByPyYaml(text) {
  const run = spawnSync(
    'python3',
    ['-c', 'import json, sys, yaml; print(json.dumps(yaml.safe_load(sys.stdin.buffer)))'],
    { input: text, encoding: 'utf8' },
  );
  expect(run.stderr).toBe('');
  return JSON.parse(run.stdout);
}

test('Python, TypeScript and curl send the JSON export', async ({ editor }, { outputDir }) => {
  const requests = [];
  const server = await listen(async (request, response) => {
    const key = request.headers['x-api-key'] ?? request.headers.authorization.replace('Bearer ', '');
    requests.push({
      path: request.url.split('?')[0],
      body: await json(request),
      headers: [key, request.headers['anthropic-version'], request.headers['anthropic-beta']],
    });
    response.writeHead(200, { 'content-type': 'application/json' }).end('{"id": "agent_1"}');
  });
  const input = JSON.stringify(AGENT);
  await editor.open(input, 'agent.json');
  await editor.press('Export…');
  mkdirSync(outputDir, { recursive: true });
  const env = { PATH: process.env.PATH, ANTHROPIC_BASE_URL: server.url, ANTHROPIC_API_KEY: 'test' };
  for (const [form, program, file] of [
    ['Python', 'python3', 'a.py'],
    ['TypeScript', 'node', 'a.mjs'],
    ['curl', 'sh', 'a.sh'],
  ]) {
    await editor.level('Form', form).click();
    const code = await editor.copied(`Copy as ${form}`);
    expect(code).toBe(exported(input, form.toLowerCase()));
    writeFileSync(
      `${outputDir}/${file}`,
      form === 'TypeScript' ? (await transform(code, { loader: 'ts' })).code : code,
    );
    expect((await promisify(execFile)(program, [file], { cwd: outputDir, env })).stdout).toContain('agent_1');
  }
  await editor.level('Form', 'JSON').click();
  const { name, text } = await editor.downloaded(() => editor.press('Download agent.json'));
  writeFileSync(`${outputDir}/${name}`, text);
  await promisify(execFile)('sh', ['-c', await editor.copied('Copy the command')], { cwd: outputDir, env });
  server.close();
  expect(JSON.parse(text)).toEqual(JSON.parse(input));
  expect(requests).toEqual(
    Array(4).fill({
      path: '/v1/agents',
      body: JSON.parse(text),
      headers: ['test', '2026-10-21', 'managed-agents-2026-04-01'],
    }),
  );
});

test('PyYAML reads every YAML export to the same value', () => {
  const plain = `name: no\nmodel: claude-opus-5\nx: &x [yes, On, y, 1e3, 012, 0o17, 1_000, 12:30, 2026-01-01, =, 5., https://a.com/b?c]\non: *x\n"q": "\\ud83d\\ude42"\nsystem: >-\n  One\n  two\n`;
  for (const input of [JSON.stringify(AGENT), plain, plain.replaceAll('\n', '\r\n')]) {
    const body = JSON.parse(exported(input, 'json'));
    expect(readByPyYaml(exported(input, 'yaml'))).toEqual(body);
    const markdown = exported(input, 'markdown');
    const [, front, prompt] = markdown.match(/^---\n(.*?\n)---\n(.*)$/s);
    expect({ ...readByPyYaml(front), system: prompt.trim() }).toEqual(body);
    expect(readByPyYaml(exported(markdown, 'yaml'))).toEqual(body);
    const unescaped = JSON.parse(JSON.stringify(readByPyYaml(exported(input, 'stdin'))).replaceAll('"\\\\@', '"@'));
    expect(unescaped).toEqual(body);
  }
});

test('exporting a file with errors says so first', async ({ editor }) => {
  await editor.open('name: Triage\n');
  await editor.press('Export…');
  await expect(editor.main).toContainText(/This file has 1 error.*ant apply agent.triage.yaml/s);
});
