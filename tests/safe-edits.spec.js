import { HEAD, URL_A, agent, credential, expect, test } from './support.js';

const custom = (name) =>
  `  - type: custom\n    name: ${name}\n    description: Finds it. # why\n    input_schema:\n      type: object\n      title: ${name} # shown\n`;
const TOOLS = `${HEAD}tools:\n${custom('first')}${custom('second')}`;
const ALLOWS = '{ type: always_allow }';

test('text that the file cannot take stays in its field, with its entry, until it is valid', async ({
  editor,
  page,
}) => {
  const schema = (index) => editor.field('Input schema, as JSON').nth(index);
  const typed = '{"type": "object", "title": "second", "required": [],}';
  const status = page.getByRole('banner').getByRole('button', { name: '1 field not yet in the file' });
  await editor.open(TOOLS);
  await editor.go('Custom');
  await schema(1).fill(typed);
  await editor.field('Tool name').nth(1).fill('renamed');
  await editor.press('Remove custom tool 1');
  await expect(schema(0)).toHaveValue(typed);
  await editor.go('Agent');
  await page.reload();
  await status.click();
  await editor.press('Go to the field');
  await expect(schema(0)).toHaveValue(typed);
  await expect(editor.main).toContainText('This is not in the file yet. See line 1');
  await schema(0).fill(typed.replace(',}', '}'));
  await expect(status).toBeHidden();
  expect(await editor.text()).toBe(
    `${HEAD}tools:\n${custom('second').replace('name: second', 'name: renamed')}      required: []\n`,
  );
});

test('Ctrl+Z in such a field takes back a keystroke, and not the tool', async ({ editor, page }) => {
  await editor.open(HEAD);
  await editor.go('Custom');
  await editor.press('Add a custom tool');
  await expect(editor.field('Tool name')).toBeFocused();
  const before = await editor.text();
  await editor.field('Input schema, as JSON').click();
  await page.keyboard.press('ControlOrMeta+End');
  await page.keyboard.type(',');
  await expect(editor.main).toContainText('not in the file yet');
  await page.keyboard.press('ControlOrMeta+z');
  await expect(editor.main).not.toContainText('not in the file yet');
  expect(await editor.text()).toBe(before);
});

test('a server that is half added is still there after a reload, and goes when it is added', async ({
  editor,
  page,
}) => {
  await editor.open(HEAD);
  await editor.go('Add server');
  await editor.retype('Server name', 'docs');
  await editor.go('Vaults');
  await page.reload();
  await editor.go('Add server');
  await editor.submit('Server URL', URL_A, 'Add server');
  expect(await editor.text()).toBe(agent());
  await expect(page.getByRole('banner')).not.toContainText('not yet in the file');
});

test('typing keeps comments with their values, and announces one that is lost', async ({ editor, page }) => {
  const domains = (...lines) =>
    `${TOOLS}  - type: agent_toolset_20260401\n    configs:\n      - name: web_fetch\n        allowed_domains:\n${lines.map((line) => `          - ${line}\n`).join('')}`;
  await editor.open(domains('a.com # one', 'b.org # two'));
  await editor.go('Built-in');
  await editor.field('Only these domains').first().click();
  await page.keyboard.press('ControlOrMeta+Home');
  await page.keyboard.press('Enter');
  await page.keyboard.press('ArrowUp');
  await page.keyboard.type('new.net');
  const expected = domains('new.net', 'a.com # one', 'b.org # two');
  expect(await editor.text()).toBe(expected);
  await editor.go('Custom');
  await editor.field('Input schema, as JSON').first().fill('{"type": "object"}');
  await expect(editor.notice).toContainText('The comment # shown went with it');
  await editor.press('Undo', editor.notice);
  expect(await editor.text()).toBe(expected);
});

test('an edit is refused while the source does not parse', async ({ editor, page }) => {
  await editor.open(agent());
  await editor.addCredentials('https://other.example.com');
  await editor.go('Overview');
  await editor.source.click();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.type('[');
  await editor.press('Mark as public', editor.main);
  await expect(editor.notice).toContainText('Mend that first');
  expect(await editor.text()).toBe('[');
});

test('a server beside a waiting toolset gets it only by a button that says what runs', async ({ editor }) => {
  const text = `${HEAD}tools:\n  - { type: mcp_toolset, mcp_server_name: slack, default_config: { permission_policy: ${ALLOWS} } }\n`;
  await editor.open(text);
  await editor.go('Add server');
  await editor.field('Server name').fill('slack');
  await editor.submit('Server URL', URL_A, 'Add server');
  expect(await editor.text()).toBe(text);
  await editor.press('Add it, and let its tools run unasked');
  await expect(editor.level('Default', 'Allow')).toBeChecked();
});

test('each control that widens access says so first', async ({ editor, page }) => {
  const text = agent(
    URL_A,
    `    default_config: { enabled: false, permission_policy: ${ALLOWS} }\n    configs:\n      - { name: parked, permission_policy: ${ALLOWS} }\n  - { type: agent_toolset_20260401, configs: [{ name: bash, enabled: false }] }\n`,
  );
  const has = (name) => expect(page.getByRole('button', { name, exact: true }).first()).toBeVisible();
  await editor.open(text);
  await editor.go('Built-in');
  await has('Reset to Allow: bash');
  await editor.go('docs');
  await has('Turn it on, which lets it run unasked');
  await has('Reset to Ask: the default');
  await editor.field('Find or add a tool').fill('search');
  await has('Turn on search, to run unasked');
  await editor.level('Default', 'Ask').click();
  await expect(editor.main).toContainText('parked would run unasked');
  await expect(editor.level('Default', 'Off')).toBeChecked();
  expect(await editor.text()).toBe(text);
  await editor.press('Change it anyway');
  await expect(editor.level('Default', 'Ask')).toBeChecked();
});

test('Enter adds names, and never the words of a search', async ({ editor }) => {
  const enter = async (typed) => {
    await editor.field('Find or add a tool').fill(typed);
    await editor.field('Find or add a tool').press('Enter');
  };
  await editor.open(agent());
  await editor.attachTools('docs', 'merge_pull_request\ndelete_file');
  await enter('pull request');
  await enter('pull');
  expect(await editor.text()).toBe(agent());
  await enter('["delete_file", "merge_pr"]');
  expect((await editor.text()).match(/- name: .*/g)).toEqual(['- name: delete_file', '- name: merge_pr']);
});

test('one credential is added to its vault, and a list replaces its rows', async ({ editor }) => {
  const rows = (...paths) => paths.map((path) => credential(`https://a.example.com/${path}`));
  await editor.addCredentials(...rows('a', 'bb'));
  await editor.field('Credentials').fill(rows('ccc')[0]);
  await editor.go('Environment');
  await editor.go('Vaults');
  await editor.press('Add credentials');
  await expect(editor.main.locator('.vault code')).toHaveText([/\/a$/, /bb$/, /ccc$/]);
  await editor.addCredentials(...rows('bb', 'ccc'));
  await expect(editor.notice).toContainText('removed 1 that the list no longer has');
  await expect(editor.main.locator('.vault code')).toHaveCount(2);
});
