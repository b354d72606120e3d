import { parse } from 'yaml';
import { HEAD, URL_A, agent, expect, test, violations } from './support.js';

const GITHUB = 'https://api.githubcopilot.com/mcp/';
const ALLOWED = '    default_config: { permission_policy: { type: always_allow } }\n';
const tool = (hint) => ({ hint, description: 'Works on pages.', schema: `sha256:${'9f86d081884c7d65'.repeat(4)}` });
const lock = (url, tools) => JSON.stringify({ version: 1, servers: { [url]: tools } }, null, 2);
const PAGES = { erase: tool('destructive'), search: tool('read_only') };

const toolset = async (editor) => parse(await editor.text()).tools[0];
const row = (page, name) => page.locator('.tool', { has: page.getByText(name, { exact: true }) });

test('four clicks take an empty agent to read-only GitHub, in one undo step', async ({ editor, page }) => {
  const fetched = [];
  page.on('request', (request) => fetched.push(request.url()));
  await editor.open(HEAD);
  await editor.go('Add server');
  expect(fetched.join()).not.toContain('known-tools');
  await page.getByRole('button', { name: /^GitHub/ }).click();
  await editor.press(/^Read only/);
  await expect(editor.main).toContainText(/Run unasked26 tools.*Off20 tools: delete_file.*months old \(2026-08-20\)/);
  expect(await violations(page)).toEqual([]);
  await editor.press('Add server', editor.main);
  const { default_config, configs } = await toolset(editor);
  expect([default_config, configs.length]).toEqual([{ enabled: false }, 26]);
  expect(configs).toContainEqual({ name: 'issue_read', enabled: true, permission_policy: { type: 'always_allow' } });
  await expect(page.getByRole('button', { name: /^Read only/ })).toHaveAttribute('aria-current', 'true');
  await editor.field('Find or add a tool').fill('actions_get');
  await expect(row(page, 'actions_get').locator('.pill')).toHaveText(['read-only', 'optional']);
  await editor.press('Undo');
  expect(await editor.text()).toBe(HEAD);
});

test("the catalogue's list decides no verdict, and the server's own replaces it", async ({ editor, page }, info) => {
  const configs = ['get_me', 'brand_new'].map(
    (name) => `      - { name: ${name}, enabled: true, permission_policy: { type: always_allow } }\n`,
  );
  await editor.openFolder(info.outputPath('team'), {
    'mcpform.toml': '[policy]\nwrites = "ask"\n',
    'agents/a.yaml': agent(GITHUB, `    default_config: { enabled: false }\n    configs:\n${configs.join('')}`),
  });
  await editor.enter();
  await editor.go('docs');
  await expect(row(page, 'get_me').locator('.pill')).toHaveText('read-only');
  await expect(editor.main).not.toContainText('not on this server');
  expect(await editor.rules()).toEqual(['policy-level', 'policy-level']);

  await page.getByText("Get the server's own list").click();
  const own = { get_me: tool('read_only'), brand_new: tool('read_only') };
  await editor.submit('Tool list', lock(GITHUB.slice(0, -1), own), 'Attach');
  await expect(editor.main).toContainText('The attached list has 2 tools');
  await expect(editor.main).not.toContainText('catalogue');
  expect(await editor.rules()).toEqual([]);
  await editor.press('Detach the list');
  await expect(editor.main).toContainText("The catalogue's list has 46 tools");
});

test('a list that fails to load is said so, and can be tried again', async ({ editor, page }) => {
  await page.route('**/known-tools.tsv', (route) => route.fulfill({ status: 503 }), { times: 1 });
  await editor.open(agent(GITHUB));
  await editor.go('docs');
  await expect(editor.main).toContainText('could not be loaded: the site answered 503');
  expect(editor.faults.splice(0)).toEqual([expect.stringContaining('503')]);
  await editor.press('Try again');
  await expect(editor.main).toContainText("The catalogue's list has 46 tools");
});

test('the read-only URL is offered, and has only the tools that read', async ({ editor }) => {
  await editor.open(agent('https://mcp.neon.tech/mcp'));
  await editor.go('docs');
  await expect(editor.main).toContainText(/that URL needs its own.*146 tools, and is of unknown age/);
  await editor.press('Use the read-only URL');
  expect(await editor.text()).toBe(agent('https://mcp.neon.tech/mcp?readonly=true'));
  await expect(editor.main).toContainText('list has 61 tools');
});

test('a preset writes a missing toolset, and turns on the reads of one that is off', async ({ editor }) => {
  const whole = agent(GITHUB, '    default_config: { enabled: false }\n');
  for (const [name, text] of Object.entries({ 'off.yaml': whole, 'none.yaml': whole.split('tools:')[0] })) {
    await editor.open(text, name);
    await editor.go('docs');
    await expect(editor.main).toContainText('months old');
    await editor.press(/^Reads run, writes ask/);
    await expect(editor.main).toContainText('26 more read-only tools run unasked. This turns on 20 tools');
    expect(await editor.text()).toBe(text);
    await editor.press('Apply');
    expect((await toolset(editor)).configs).toHaveLength(46);
  }
});

test('a failure is not taken for a list, and a warning before a reply does no harm', async ({ editor }) => {
  await editor.open(agent());
  await editor.attachTools('docs', 'Unauthorized');
  await expect(editor.main).toContainText('the server answered with an error: Unauthorized');
  await editor.submit('Tool list', 'npm warn deprecated: old\n{"tools": [{"name": "a"}, {"name": "b"}]}', 'Attach');
  await expect(editor.main).toContainText('The attached list has 2 tools');
});

test('a lock file that is opened alone serves its URLs, and outlives a reload', async ({ editor, page }) => {
  await editor.open(agent());
  await editor.go('docs');
  await editor.choose('mcpform.lock', `<<<<<<< ours\n${lock(URL_A, PAGES)}`);
  await expect(editor.notice).toContainText(/mcpform.lock cannot be read.*conflict/);
  await editor.choose('mcpform.lock', lock('https://other.example.com', PAGES));
  await expect(editor.notice).toContainText("This server's URL is not among them");
  await editor.choose('mcpform.lock', lock(URL_A, { ...PAGES, append: tool('writes') }));
  await editor.stored('append');
  await page.reload();
  await expect(editor.main).toContainText('The attached list has 3 tools');
  expect(await editor.text()).toBe(agent());
});

test("a folder's lock serves Access, the forms, completion and Changes", async ({ editor, page }, info) => {
  const files = { 'agents/a.yaml': agent(URL_A, ALLOWED), 'mcpform.lock': lock(URL_A, PAGES) };
  await editor.openFolder(info.outputPath('team'), files);
  await page.getByRole('button', { name: /^a on docs: 1 reads · 1 writes/ }).click();
  await expect(page.getByRole('region', { name: 'The chosen cell' })).toContainText('erase (destructive)');
  await editor.press('Edit these tools');
  await editor.stored('Works on pages');
  await page.reload();
  await expect(editor.main).toContainText("The project's mcpform.lock lists 2 tools");
  await expect(page.getByText(/secret/i)).toHaveCount(0);

  await editor.press(/^Read only/);
  await editor.press('Apply');
  await editor.go('Changes');
  await expect(editor.main).toContainText(/Loses.*allow → off.*the destructive erase/);
  await page.goBack();
  await editor.source.click();
  await page.keyboard.press('ControlOrMeta+End');
  await page.keyboard.insertText('      - name: e');
  await page.keyboard.type('r');
  await expect(page.getByRole('option', { name: /erase/ })).toBeVisible();
});

test('Changes has a tool that a newer lock gives to an agent', async ({ editor, page }, info) => {
  const files = (tools) => ({ 'agents/a.yaml': agent(URL_A, ALLOWED), 'mcpform.lock': lock(URL_A, tools) });
  await editor.openFolder(info.outputPath('team'), files({ search: PAGES.search }));
  await editor.enter();
  await editor.switcher.click();
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /mcpform\.lock/ })
    .first()
    .click();
  await editor.source.click();
  await page.keyboard.press('ControlOrMeta+a');
  await editor.paste(lock(URL_A, PAGES));
  await editor.go('Changes');
  await expect(editor.main).toContainText(/Gains.*erase/);
});
