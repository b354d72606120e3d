import { parse } from 'yaml';
import { HEAD, URL_A, agent, expect, test } from './support.js';

const TWO = `${HEAD}mcp_servers:
  - { type: url, name: git,  url: "\${GIT}" }
  - { type: url, name: wiki, url: "\${WIKI}" }
tools:
  # Read only.
  - { type: mcp_toolset, mcp_server_name: wiki, default_config: { enabled: false } }
  - { type: mcp_toolset, mcp_server_name: git }
`;

test('the agent form writes each of its fields', async ({ editor }) => {
  await editor.open(HEAD);
  await editor.go('Agent');
  await editor.retype('Name', 'No: 1');
  await editor.retype('Model', 'my-model');
  await editor.field('Effort').selectOption('high');
  await editor.field('Speed').selectOption('fast');
  await editor.retype('Description', 'Sorts issues.');
  await editor.retype('System prompt', 'One\nTwo');
  await editor.press('Add an entry');
  await editor.retype('Key', 'team');
  await editor.retype('Value', '42');
  expect(await editor.text()).toBe(
    'name: "No: 1"\nmodel:\n  id: my-model\n  effort: high\n  speed: fast\ndescription: Sorts issues.\nsystem: |-\n  One\n  Two\nmetadata:\n  team: "42"\n',
  );
  await editor.press('Remove entry 1');
  await editor.field('Speed').selectOption('Default');
  expect(await editor.text()).not.toMatch(/metadata|speed/);
});

test('forms and source follow each other, with one history', async ({ editor, page }) => {
  await editor.open(agent());
  await editor.go('docs');
  await editor.field('Server name').click();
  await page.keyboard.press('Home');
  await page.keyboard.press('ArrowRight');
  for (const [key, name] of [
    ['x', 'dxocs'],
    ['y', 'dxyocs'],
  ]) {
    await page.keyboard.press(key);
    await expect(editor.source).toContainText(`mcp_server_name: ${name}`);
  }
  await page.keyboard.press('ControlOrMeta+z');
  await expect(editor.field('Server name')).toHaveValue('docs');
  await expect(editor.field('Server name')).toBeFocused();
  await page.locator('.cm-line', { hasText: URL_A }).click();
  await page.keyboard.press('End');
  await page.keyboard.type('/v2');
  await expect(editor.field('Server URL')).toHaveValue(`${URL_A}/v2`);
});

test('an input method composes in a field undisturbed', async ({ editor, page }) => {
  await editor.open(HEAD);
  await editor.go('Agent');
  await editor.field('Name').click();
  await page.keyboard.press('Home');
  const session = await page.context().newCDPSession(page);
  for (const text of ['z', 'zhu', "zhu'shou"])
    await session.send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length });
  await session.send('Input.insertText', { text: '助手' });
  await page.keyboard.type('-');
  expect(await editor.text()).toBe(HEAD.replace('Triage', '助手-Triage'));
  await editor.press('Undo');
  expect(await editor.text()).toBe(HEAD);
});

test('a rename passes through another name, and cannot stop on it', async ({ editor, page }) => {
  await editor.open(TWO);
  await editor.go('wiki');
  await editor.retype('Server name', 'github');
  const renamed = TWO.replaceAll('wiki', 'github');
  expect(await editor.text()).toBe(renamed);
  await editor.retype('Server name', 'git');
  await expect(editor.problems).toContainText('Two servers are named git');
  await page.keyboard.press('Tab');
  await expect(editor.main).toContainText('This is not in the file yet. Another server is named git');
  await expect(editor.field('Server name')).toHaveValue('git');
  expect(await editor.text()).toBe(renamed);
  await editor.press('Discard');
  await expect(editor.field('Server name')).toHaveValue('github');
});

test('a server is added like its neighbours, and removed with its toolset and comment', async ({ editor, page }) => {
  await editor.open(TWO);
  await editor.go('Add server');
  await page.getByRole('button', { name: /^Linear OAuth/ }).click();
  await editor.field('Server name').fill('git');
  await editor.press('Add server');
  await expect(editor.main).toContainText('Another server is named git');
  await editor.submit('Server name', 'pm', 'Add server');
  const added = `${TWO.replace('tools:', '  - { type: url, name: pm,   url: "https://mcp.linear.app/mcp" }\ntools:')}  - { type: mcp_toolset, mcp_server_name: pm }\n`;
  expect(await editor.text()).toBe(added);
  expect(parse(await editor.copied('Copy as YAML'))).toEqual(JSON.parse(await editor.copied('Copy as JSON')));
  expect(parse(await editor.copied('Copy as YAML')).tools).toEqual([{ type: 'mcp_toolset', mcp_server_name: 'pm' }]);
  await editor.go('wiki');
  await editor.press('Remove');
  await expect(editor.notice).toContainText('The comment # Read only. went with it');
  await expect(editor.source).not.toContainText('wiki');
  await editor.press('Undo', editor.notice);
  expect(await editor.text()).toBe(added);
});

test('an allowlist and a denylist each take a few clicks', async ({ editor, page }) => {
  const toolset = async () => parse(await editor.text()).tools[0];
  const add = async (name) => {
    await editor.field('Find or add a tool').fill(name);
    await page.keyboard.press('Enter');
  };
  await editor.open(agent());
  await editor.go('docs');
  await add('delete, drop');
  expect((await toolset()).configs).toEqual([
    { name: 'delete', enabled: false },
    { name: 'drop', enabled: false },
  ]);
  await editor.press('Reset to Ask: drop');
  await editor.press('Reset to Ask: delete');
  expect(await editor.text()).toBe(agent());

  await editor.level('Default', 'Off').click();
  await add('search');
  await expect(editor.level('search', 'Ask')).toBeChecked();
  await editor.level('Tools that you turn on', 'Allow').click();
  await expect(editor.notice).toContainText('also changed search to allow');
  await editor.level('search', 'Allow').click();
  const allow = { permission_policy: { type: 'always_allow' } };
  expect(await toolset()).toMatchObject({
    default_config: { enabled: false, ...allow },
    configs: [{ name: 'search', enabled: true, ...allow }],
  });
});

test('a syntax error locks the forms at the last good state', async ({ editor, page }) => {
  await editor.open(agent());
  await editor.go('docs');
  await editor.source.click();
  await page.keyboard.press('ControlOrMeta+End');
  await page.keyboard.type('[');
  await expect(editor.field('Server URL')).toBeDisabled();
  await expect(editor.field('Server URL')).toHaveValue(URL_A);
  await expect(editor.main).toContainText('Line 10 has a syntax error');
  await editor.press('Show me');
  await expect(editor.source).toBeFocused();
  await page.keyboard.press('ControlOrMeta+z');
  await expect(editor.field('Server URL')).toBeEnabled();
});

test('what a form cannot hold is left alone, and an anchor is never changed in silence', async ({ editor }) => {
  const text = `${agent(`&url ${URL_A}`, '    default_config: &shared { enabled: true }\n  - type: agent_toolset_20260401\n    default_config: *shared\n  - ./more.yaml\n')}system: { file: prompt.md }\nmetadata: { endpoint: *url }\n`;
  await editor.open(text);
  await expect(editor.main).toContainText('Included files./more.yamlnot read');
  await editor.go('Agent');
  await expect(editor.main).toContainText('cannot edit {"file":"prompt.md"}');
  await editor.go('docs');
  await editor.retype('Server URL', 'https://b.example.com');
  await expect(editor.main).toContainText('shared through a YAML anchor');
  await editor.level('Default', 'Off').click();
  await expect(editor.notice).toContainText('shared through a YAML anchor');
  await expect(editor.level('Default', 'Ask')).toBeChecked();
  expect(await editor.text()).toBe(text);
});

test('built-in and custom tools have forms', async ({ editor, page }) => {
  await editor.open(HEAD);
  await editor.go('Built-in');
  await editor.press('Add them, all allowed');
  await editor.level('bash', 'Ask').click();
  await editor.field('Only these domains').first().pressSequentially('example.com\nexample.org');
  await editor.field('URLs from custom tools').selectOption('none');
  await editor.retype('Country code', 'GB');
  await editor.go('Custom');
  await editor.press('Add a custom tool');
  await editor.retype('Tool name', 'look_up');
  await editor.retype('Description', 'Finds an order.');
  await editor.retype('Input schema, as JSON', '{"type": "object", "required": ["id"]}');
  await editor.level('Policy of custom tool 1', 'Auto').click();
  const [builtIn, custom] = parse(await editor.text()).tools;
  expect(builtIn.configs).toEqual([
    { name: 'bash', enabled: true, permission_policy: { type: 'always_ask' } },
    {
      name: 'web_fetch',
      allowed_domains: ['example.com', 'example.org'],
      url_sources: { client_tool_results: 'none' },
    },
    { name: 'web_search', user_location: { type: 'approximate', country: 'GB' } },
  ]);
  expect(custom).toEqual({
    type: 'custom',
    name: 'look_up',
    description: 'Finds an order.',
    input_schema: { type: 'object', required: ['id'] },
    permission_policy: { type: 'auto' },
  });
  await editor.go('Overview');
  await expect(page.locator('section', { hasText: 'Runs without asking' })).toHaveText(
    /Built-ineditread.*Customlook_up \(auto\)/,
  );
  await expect(editor.problems).toContainText('Nothing found');
});

test('levels that the arrow keys pass through leave no trace', async ({ editor, page }) => {
  const text = agent(URL_A, '    configs: [{ name: erase, enabled: true }]\n');
  await editor.open(text);
  await editor.go('docs');
  await editor.level('erase', 'Ask').focus();
  for (const key of ['ArrowRight', 'ArrowRight', 'ArrowLeft', 'ArrowLeft', 'ArrowLeft']) await page.keyboard.press(key);
  await expect(editor.level('erase', 'Off')).toBeChecked();
  expect(await editor.text()).toBe(text.replace('true', 'false'));
  await editor.press('Undo');
  expect(await editor.text()).toBe(text);
});

test('a policy of its own is drawn as set, and Ctrl+Z undoes a tool added by name', async ({ editor, page }) => {
  const text = agent(URL_A, '    configs: [{ name: erase, permission_policy: { type: always_allow } }]\n');
  await editor.open(text);
  await editor.go('docs');
  await expect(page.getByRole('radiogroup', { name: 'erase' })).not.toHaveAttribute('title');
  await editor.retype('Find or add a tool', 'wipe\n');
  await expect(editor.level('wipe', 'Off')).toBeChecked();
  await page.keyboard.press('ControlOrMeta+z');
  expect(await editor.text()).toBe(text);
});

test("a web tool's problem is at its field, and a duplicate key stays in its box", async ({ editor, page }) => {
  await editor.open(`${HEAD}metadata: { a: x, b: y }\ntools: [{ type: agent_toolset_20260401 }]\n`);
  await editor.go('Built-in');
  const domains = editor.field('Only these domains').first();
  await domains.fill('https://example.com');
  await expect(domains).toHaveAccessibleDescription(/✕/);
  await expect(page.locator('.tool .remark')).toHaveCount(0);
  await editor.go('Agent');
  await editor.field('Key').last().fill('a');
  await page.keyboard.press('Tab');
  await expect(editor.field('Key').last()).toHaveValue('a');
  await expect(editor.main).toContainText('Another entry has this key');
});
