// Forms that reach other files: includes, a server's move, environments and deployments.
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { URL_A, agent, expect, test as base, violations } from './support.js';

const ACME = 'examples/acme';
const REVIEWER = 'teams/payments/agents/pr-reviewer.md';
const original = (path) => readFileSync(`${ACME}/${path}`, 'utf8');

const test = base.extend({
  acme: async ({ editor, page }, use) => {
    await editor.openFolder(ACME, {});
    await editor.enter();
    await expect(editor.switcher).toContainText('acme');
    const dialog = page.getByRole('dialog');
    const show = async (path) => {
      await editor.switcher.click();
      await expect(dialog).toBeVisible();
      await dialog.getByRole('button', { name: 'Show more' }).evaluateAll((more) => more[0]?.click());
      await editor.press(`acme/${path}`, dialog);
      await expect(dialog).toBeHidden();
    };
    const text = async (path) => (await show(path), editor.text());
    const isAccessible = async () => expect(await violations(page)).toEqual([]);
    await use({ dialog, show, text, isAccessible });
  },
});

test('a level goes into the included toolset, after saying once whom it reaches', async ({ editor, acme }) => {
  const toolset = 'shared/toolsets/github-read.yaml';
  await acme.show(REVIEWER);
  await editor.go('github');
  await expect(editor.main).toContainText(`This is in ${toolset}. A change here reaches 5 agents.`);
  await editor.level('search_code', 'Off').click();
  await expect(acme.dialog).toContainText(/for 5 agents.*\d- .*search_code, enabled: true.*\d\+ .*enabled: false/);
  await acme.isAccessible();
  await editor.press('Cancel');
  await expect(editor.level('search_code', 'Allow')).toBeChecked();
  await editor.level('search_code', 'Off').click();
  await editor.press('Apply');
  await editor.level('list_issues', 'Off').click();
  await expect(editor.level('list_issues', 'Off')).toBeChecked();
  await acme.isAccessible();
  await editor.press('Undo', editor.notice);
  await expect(editor.level('list_issues', 'Allow')).toBeChecked();
  expect(await editor.text()).toBe(original(REVIEWER));
  expect(await acme.text(toolset)).toBe(original(toolset).replace('code, enabled: true', 'code, enabled: false'));
  await expect(editor.main.locator('.users a')).toHaveCount(5);
  await editor.press('Undo');
  expect(await editor.text()).toBe(original(toolset));
  await editor.main.getByRole('link', { name: 'triage' }).click();
  await expect(editor.main.getByRole('heading', { level: 1 })).toHaveText('triage');
});

test('a rename is previewed, follows into other agents, and is one step in any of its files', async ({
  editor,
  page,
  acme,
}) => {
  const bot = 'teams/payments/agents/release-bot.yaml';
  const renamed = original(bot).replace('name: github', 'name: gh');
  await acme.show(REVIEWER);
  await editor.go('github');
  await editor.retype('Server name', 'linear');
  await expect(editor.main).toContainText('triage.md: Another server is named linear');
  await editor.retype('Server name', 'gh');
  await expect(editor.main).toContainText(/It changes \d files, for 7 agents/);
  await page.keyboard.press('Enter');
  await expect(acme.dialog).toContainText(/release-bot.yaml.*\d- *mcp_server_name: github/);
  await editor.press('Apply');
  await expect(editor.main).not.toContainText('not in the file yet');
  expect(await editor.rules()).not.toContainEqual(expect.stringMatching(/toolset/));
  expect(await acme.text(bot)).toBe(renamed);

  await acme.show(bot);
  await editor.append('# later');
  await acme.show(REVIEWER);
  await editor.press('Undo');
  await expect(editor.notice).toContainText('release-bot.yaml, which has later edits');
  await acme.show(bot);
  await editor.source.click();
  await page.keyboard.press('ControlOrMeta+z');
  await page.keyboard.press('ControlOrMeta+z');
  expect(await editor.text()).toBe(original(bot));
  expect(await acme.text('shared/servers/github.yaml')).toBe(original('shared/servers/github.yaml'));
  await editor.press('Redo');
  await editor.stored('mcp_server_name: gh');
  await page.reload();
  expect(await acme.text(bot)).toBe(renamed);
});

test('a rename takes its name along in mcpform.toml, or says why not', async ({ editor, page }, info) => {
  const settings = '[policy]\nwrites = "off"\n[[policy.exceptions]]\nserver = "docs"\nreason = "Ours"\n';
  await editor.openFolder(info.outputPath('bots'), { 'agent.yaml': agent(), 'mcpform.toml': settings });
  await editor.enter();
  await editor.go('docs');
  const rename = async (name, preview) => {
    await editor.retype('Server name', name);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('dialog')).toContainText(preview);
    await editor.press('Apply');
    expect(await editor.text()).toContain(`name: ${name}`);
  };
  await rename('wiki', /mcpform.toml.*\+ *server = "wiki"/);
  await expect(editor.problems).not.toContainText("the policy's limit");
  await editor.press('Undo');
  expect(await editor.text()).toBe(agent());
  await rename('built-in', 'on line 4, still names docs');
  await expect(editor.problems).toContainText("the policy's limit");
});

test('a move changes every spelling and the hosts, and says what to do in each vault', async ({
  editor,
  page,
  acme,
}) => {
  const [url, responder] = ['https://api.trackwise.example.com/mcp', 'teams/support/agents/responder.yaml'];
  await acme.show(REVIEWER);
  await editor.go('tracker');
  await expect(editor.main.locator('.users')).toContainText('responder');
  await editor.press('Move to a new URL…');
  await expect(editor.field('New URL')).toBeFocused();
  await page.keyboard.type(url);
  await expect(acme.dialog).toContainText(/Without that, sessions there are refused.*This changes 5 files/);
  await acme.dialog.getByRole('checkbox').check();
  await expect(acme.dialog).toContainText('This changes 6 files');
  await acme.isAccessible();
  await editor.press('Move it');
  expect(await editor.copied('Copy the command that creates it in vlt_staging')).toContain(`"${url}"`);
  expect(await editor.copied('Copy the command that archives it in vlt_prod')).toMatch(
    /archive --vault-id vlt_prod --credential-id vcrd_prod1$/,
  );
  await acme.isAccessible();
  await editor.press('Done');
  expect(await acme.text(responder)).toContain(`url: ${url}\n`);
  const prod = 'environments/prod.yaml';
  expect(await acme.text(prod)).toBe(original(prod).replace('mcp.trackwise', 'api.trackwise'));
  await editor.press('Undo');
  expect([await editor.text(), await acme.text(responder)]).toEqual([original(prod), original(responder)]);
});

test('a fix at a field is made in the included file', async ({ editor }, info) => {
  await editor.openFolder(info.outputPath('team'), {
    'agents/a.yaml': agent().replace(/tools:[^]*/, 'tools: [../docs.yaml]\n'),
    'docs.yaml': 'type: mcp_toolset\nmcp_server_name: docs\nconfigs: [{ name: erase, enabled: no }]\n',
  });
  await editor.enter();
  await expect(editor.switcher).toContainText('team');
  await editor.go('docs');
  await editor.press('Write false', editor.main.locator('.tool', { hasText: 'erase' }));
  await expect(editor.notice).toContainText('Changed docs.yaml, for 1 agent');
  await expect(editor.level('erase', 'Off')).toBeChecked();
});

test('a blocked server offers to admit its host, and the environment has a form', async ({ editor, page, acme }) => {
  const prod = 'environments/prod.yaml';
  await acme.show('teams/data/agents/backfill.yaml');
  await editor.go('pastebin');
  await editor.press('Admit mcp.pastes.example.net in prod.yaml…');
  await expect(acme.dialog).toContainText('lets every session in this environment reach mcp.pastes.example.net');
  await editor.press('Apply');
  await expect(editor.main).toContainText('✓ Allowed');
  await editor.go('Environment');
  await editor.press('Edit that file');
  await expect(editor.main).toContainText(/Used by deploymentsdigest-prod/);
  await editor.field('Allowed hosts').click();
  await page.keyboard.press('ControlOrMeta+End');
  await page.keyboard.type('\n- "*.b.com"');
  const edited = `${original(prod)}      - mcp.pastes.example.net\n      - "*.b.com"\n`;
  expect(await editor.text()).toBe(edited);
  await editor.field('Networking').selectOption('unrestricted');
  await expect(acme.dialog).toContainText('This lets sessions reach any host');
  await editor.press('Cancel');
  await expect(editor.field('Networking')).toHaveValue('limited');
  await editor.field('Allow MCP servers').click();
  await expect(acme.dialog).toContainText('This lets sessions reach more hosts');
  await page.keyboard.press('Escape');
  await expect(editor.field('Allow MCP servers')).not.toBeChecked();
  expect(await editor.text()).toBe(edited);
  await editor.field('Allow MCP servers').click();
  await editor.press('Apply');
  await expect(editor.field('Allow MCP servers')).toBeChecked();
  await page.getByText('More fields').click();
  await acme.isAccessible();
});

test('a deployment has a form, and its vaults say who gets each credential', async ({ editor, page, acme }) => {
  await acme.show('deployments/digest-prod.md');
  await editor.field('Agent').selectOption('../teams/support/agents/coordinator.md');
  await expect(acme.dialog).toContainText('will run unattended');
  await editor.press('Apply');
  await expect(editor.main).toContainText('Runscoordinatorresearcher');
  await editor.field('Environment').selectOption('../environments/staging.yaml');
  await expect(acme.dialog).toContainText('admits hosts that the present environment does not');
  await editor.press('Apply');
  await editor.retype('Vaults', 'vlt_prod\nvlt_own');
  await editor.retype('Schedule', '5 3 * * 1');
  await editor.retype('Time zone', 'Berlin');
  await expect(editor.main).toContainText('Berlin is not the name of a time zone');
  await acme.isAccessible();
  await editor.retype('Time zone', 'Europe/Berlin');
  expect(parse((await editor.text()).split('---')[1])).toMatchObject({
    agent: '../teams/support/agents/coordinator.md',
    environment_id: '../environments/staging.yaml',
    vault_ids: ['vlt_prod', 'vlt_own'],
    schedule: { type: 'cron', expression: '5 3 * * 1', timezone: 'Europe/Berlin' },
  });
  await editor.main.getByRole('link', { name: 'coordinator' }).click();
  await editor.go('Vaults');
  const row = (name) => editor.main.locator('.row', { has: page.locator('.credential', { hasText: name }) }).first();
  await expect(row('GitHub')).toContainText(/Compared as.*Used by.*researcher.*✓ gh and github/);
  await expect(row('Linear')).toContainText(/Used by.*triage.*for other agents/);
  await acme.isAccessible();
  await editor.go('Environment');
  await expect(editor.main).toContainText(/What it admits.*slack.*github/);
});

test('an agent is checked against an open environment as that file stands', async ({ editor, page }) => {
  const environment =
    'name: E\nconfig:\n  type: cloud\n  networking: { type: limited, allow_package_managers: true }\n';
  const show = async (name) => (await editor.switcher.click(), editor.press(name, page.getByRole('dialog')));
  await editor.open(agent(URL_A));
  await editor.open(environment, 'prod.yaml');
  await page.getByLabel('Check agents against it').check();
  await show('triage.yaml');
  await editor.stored('allowed_hosts');
  await page.reload();
  await editor.go('Environment');
  await editor.press('Admit mcp.example.com in prod.yaml…');
  await editor.press('Apply');
  await expect(editor.main).toContainText('✓ Allowed');
  await editor.go('Overview');
  await page.getByText('Repeat this check').click();
  await expect(editor.main).toContainText('--environment prod.yaml');
  await show('prod.yaml');
  expect(parse(await editor.text()).config.networking).toEqual({
    type: 'limited',
    allow_package_managers: true,
    allowed_hosts: ['mcp.example.com'],
  });
  await editor.press('Undo');
  await show('triage.yaml');
  await expect(editor.main).toContainText('✕ Blocked');
});

test('an included web setting waits to be reviewed, and removing a server leaves shared files alone', async ({
  editor,
  page,
  acme,
}) => {
  const [safe, server] = ['shared/toolsets/builtin-safe.yaml', 'shared/servers/tracker.yaml'];
  await acme.show(REVIEWER);
  await editor.go('Built-in');
  await editor.field('Only these domains').first().fill('docs.acme.example.com');
  await editor.stored('It changes');
  await page.reload();
  await editor.press('Review the change…');
  await acme.dialog.getByRole('button', { name: 'Apply' }).dblclick();
  await expect(editor.field('Only these domains').first()).toHaveValue('docs.acme.example.com');
  await expect(editor.main).not.toContainText('not in the file yet');
  await editor.go('tracker');
  await editor.press('Remove from this agent');
  expect(await editor.text()).toBe(original(REVIEWER).replace(/.*tracker.*\n/g, ''));
  expect(await acme.text(server)).toBe(original(server));
  expect(parse(await acme.text(safe)).configs[0].allowed_domains).toEqual(['docs.acme.example.com']);
});

test('a shared step keeps the line ends and BOM of a file that was never shown', async ({ editor, page }, info) => {
  const toolset = '\ufefftype: mcp_toolset\r\nmcp_server_name: docs\r\n';
  await editor.openFolder(info.outputPath('team'), {
    'agents/a.yaml': agent().replace(/tools:[^]*/, 'tools: [../docs.yaml]\n'),
    'docs.yaml': toolset,
  });
  await editor.enter();
  await expect(editor.switcher).toContainText('team');
  await editor.go('docs');
  await editor.level('Default', 'Ask').focus();
  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('ArrowLeft');
  await page.keyboard.press('ArrowLeft');
  await editor.press('Undo');
  await editor.press('Redo');
  await editor.press('Go to that file');
  expect(await editor.text()).toBe(`${toolset}default_config:\r\n  enabled: false\r\n`);
  await editor.press('Undo');
  expect(await editor.text()).toBe(toolset);
});
