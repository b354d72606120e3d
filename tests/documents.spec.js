import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { HEAD, URL_A, agent, expect, test } from './support.js';

test('a first visit shows the sample, and New a blank one', async ({ editor }) => {
  expect(await editor.text()).toBe(readFileSync('examples/agents/sample.yaml', 'utf8'));
  await editor.press('New');
  await expect(editor.field('Name')).toHaveValue('New agent');
  await expect(editor.problems).toContainText('Nothing found');
});

test('a document comes by drop and by paste, in any format', async ({ editor, page }) => {
  const dataTransfer = await page.evaluateHandle((text) => {
    const data = new DataTransfer();
    data.items.add(new File([text], 'dropped.md'));
    return data;
  }, `---\n${HEAD}---\n\nBe brief.\n`);
  await editor.source.dispatchEvent('drop', { dataTransfer });
  await expect(editor.switcher).toContainText('dropped.md');
  await editor.go('Agent');
  await expect(editor.field('System prompt')).toHaveValue('Be brief.');
  await editor.retype('System prompt', 'One\n\nTwo ');
  expect(await editor.text()).toBe(`---\n${HEAD}---\n\nOne\n\nTwo\n`);

  const json = JSON.stringify(parse(agent()), null, 2);
  await editor.paste(json);
  await expect(editor.switcher).toContainText('pasted.json');
  await editor.press('Export…');
  expect(await editor.copied('Copy as YAML')).toBe(agent());
  expect(await editor.downloaded(() => editor.press('Download the source'))).toEqual({
    name: 'agent.pasted.json',
    text: json,
  });
});

test('a paste over the whole source is one step, and keeps its line ends', async ({ editor, page }) => {
  await editor.open(HEAD);
  await editor.source.click();
  await page.keyboard.press('ControlOrMeta+a');
  await editor.paste(agent().replaceAll('\n', '\r\n'));
  await editor.go('docs');
  expect(await editor.text()).toBe(agent().replaceAll('\n', '\r\n'));
  await editor.press('Undo');
  expect(await editor.text()).toBe(HEAD);
});

test('a bare server or toolset has forms, and no problems of a whole agent', async ({ editor }) => {
  await editor.open(`{ "type": "url", "name": "docs", "url": "${URL_A}" }`, 'server.json');
  await editor.go('docs');
  await editor.retype('Server name', 'wiki');
  expect(await editor.text()).toBe(`{ "type": "url", "name": "wiki", "url": "${URL_A}" }`);
  await expect(editor.problems).toContainText('Nothing found');
  await editor.open('- type: mcp_toolset\n  mcp_server_name: docs\n', 'tools.yaml');
  await editor.go('docs');
  await editor.level('Default', 'Auto').click();
  expect(parse(await editor.text())[0].default_config).toEqual({ permission_policy: { type: 'auto' } });
  await expect(editor.problems).toContainText('Nothing found');
});

const decorated = `# 🙂 é\n${agent()}# 終\n`;
const AWKWARD = {
  crlf: decorated.replaceAll('\n', '\r\n'),
  mixed: decorated
    .split('\n')
    .map((line, n, all) => line + (n === all.length - 1 ? '' : ['\n', '\r\n', '\r\n'][n % 3]))
    .join(''),
  'bom and crlf': `\ufeff${decorated.replaceAll('\n', '\r\n')}`,
  'lone cr': decorated.replaceAll('\n', '\r'),
  'no final break': decorated.slice(0, -5),
};

for (const [name, text] of Object.entries(AWKWARD)) {
  test(`every byte survives edits and undo: ${name}`, async ({ editor, page }) => {
    await editor.open(text);
    expect(await editor.text()).toBe(text);
    await editor.go('docs');
    await editor.retype('Server name', 'wiki');
    await editor.retype('Server URL', 'https://wiki.example.com/🙂');
    const edited = text.replaceAll('docs', 'wiki').replace(URL_A, 'https://wiki.example.com/🙂');
    expect(await editor.text()).toBe(edited);

    await editor.go('Add server');
    await editor.field('Server name').fill('extra');
    await editor.submit('Server URL', 'https://extra.example.com', 'Add server');
    await editor.press('Remove');
    expect(await editor.text()).toBe(edited);

    await editor.source.click();
    await page.keyboard.press('ControlOrMeta+Home');
    await page.keyboard.press('End');
    await page.keyboard.type('!');
    expect(await editor.text()).toBe(edited.replace('é', 'é!'));
    await editor.source.click();
    await page.keyboard.press('ControlOrMeta+a');
    await page.keyboard.press('Delete');
    for (let step = 0; step < 6; step++) await page.keyboard.press('ControlOrMeta+z');
    expect(await editor.text()).toBe(text);
    await editor.press('Redo');
    await editor.press('Redo');
    expect(await editor.text()).toBe(edited);
  });
}

test('what is past a limit or is no text is refused, and the open file stays', async ({ editor, page }) => {
  await page.addInitScript(() => {
    const instantiate = WebAssembly.instantiateStreaming;
    WebAssembly.instantiateStreaming = async (...args) => {
      const result = await instantiate(...args);
      window.memory ??= result.instance.exports.memory;
      return result;
    };
  });
  await editor.visit();
  await editor.open(agent());
  const bomb = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]\n`).join('');
  for (const [content, reason] of [
    ['#'.repeat(9 << 20), 'larger than the limit of 8 MiB'],
    ['['.repeat(100_000), '64 levels'],
    [`[${'1,'.repeat(3_000_000)}1]`, 'keys and values'],
    [`a0: &a0 x\n${bomb}`, 'aliases expand'],
    [[0x89, 0x50, 0x4e, 0x47, 0, 0], 'not UTF-8'],
  ]) {
    await editor.choose('bad.yaml', content);
    await expect(editor.notice).toContainText(reason);
  }
  await editor.source.click();
  await editor.paste('x'.repeat(9 << 20));
  await expect(editor.notice).toContainText('cannot take that');
  await page.keyboard.press('Escape');
  expect(await editor.text()).toBe(agent());
  // WebAssembly memory never shrinks, so this is its peak.
  expect(await page.evaluate(() => window.memory.buffer.byteLength)).toBeLessThan(100e6);
});

test('configs that are opened together with an agent each get their turn', async ({ editor, page }) => {
  const config = (name) =>
    JSON.stringify({ mcpServers: { [name]: { type: 'http', url: `https://${name}.example.com/mcp` } } });
  const files = { 'one.json': config('wiki'), 'triage.yaml': HEAD, 'two.json': config('crm') };
  await page
    .getByLabel('Open file')
    .setInputFiles(
      Object.entries(files).map(([name, text]) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) })),
    );
  await expect(editor.main).toContainText(/two.json has servers that are not imported yet.*wiki.example.com/);
  await editor.press('Add 1 server');
  await editor.press('Import them');
  await expect(editor.main).toContainText('crm.example.com');
  await editor.press('Add 1 server');
  expect(parse(await editor.text())).toMatchObject({
    name: 'Triage',
    mcp_servers: [{ name: 'wiki' }, { name: 'crm' }],
  });
  await expect(editor.main).not.toContainText('not imported');
});

for (const width of [390, 1280]) {
  test(`a long path keeps its file's name, and a notice covers nothing, at ${width} px`, async ({
    editor,
    page,
  }, info) => {
    await page.setViewportSize({ width, height: 700 });
    await editor.openFolder(info.outputPath('team'), {
      'departments/customer-support/europe/agents/triage.yaml': agent(),
    });
    await expect(editor.notice).toContainText('Opened 1 file');
    const box = (locator) => locator.evaluate((element) => element.getBoundingClientRect().toJSON());
    const name = editor.switcher.getByText('triage.yaml', { exact: true });
    expect(await name.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
    expect((await box(name)).right).toBeLessThan((await box(editor.switcher)).right);
    await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
    const notice = await box(editor.notice);
    for (const part of [await box(editor.main), await box(editor.problems)])
      expect(part.bottom <= notice.top + 1 || part.left >= notice.right - 1).toBe(true);
  });
}
