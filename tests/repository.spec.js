// Working on a whole folder: the Access table, the navigation, stages, problems and the review.
import { appendFile, cp, readFile, writeFile } from 'node:fs/promises';
import { execFileSync } from 'node:child_process';

import { HEAD, credential, expect, mcpform, test as base, violations } from './support.js';

const GITHUB_READ = 'shared/toolsets/github-read.yaml';

const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads the fixtures that are needed from this pattern.
  folder: async ({}, use, info) => {
    await cp('examples/acme', info.outputPath('acme'), { recursive: true });
    await use(info.outputPath('acme'));
  },
  table: ({ page }, use) => use(page.getByRole('table', { name: 'Access' })),
  detail: ({ page }, use) => use(page.getByRole('region', { name: 'The chosen cell' })),
  nav: ({ page }, use) => use(page.getByRole('navigation')),
});

async function open(editor, folder) {
  await editor.openFolder(folder, {});
  await expect(editor.page.getByRole('table', { name: 'Access' })).toBeVisible();
}
const cell = (table, name) => table.getByRole('button', { name: new RegExp(`^${name}:`) });
const agentsIn = (table) => table.locator('tbody th button');

test('a folder opens on a table that has what the CLI lists', async ({ editor, folder, table }) => {
  await open(editor, folder);
  await expect(agentsIn(table)).toHaveCount(15);
  await expect(editor.page.getByRole('button', { name: /^(Share|Export…|Copy source)$/ })).toHaveCount(0);
  await expect(table.locator('.delegate button')).toHaveText(['researcher', 'responder', 'escalator']);
  await expect(table.locator('thead th').filter({ hasText: 'slack' })).toContainText('expired');
  await expect(cell(table, 'responder on tracker')).toHaveAccessibleName(/1 unasked · 1 asks, would wait/);
  await editor.level('Stage', 'prod').click();
  for (const [filter, flags] of [
    ['All access', []],
    ['Runs unasked', ['--unasked']],
    ['Writes unasked', ['--unasked', '--writes']],
  ]) {
    const run = mcpform(['access', '--stage', 'prod', '--format', 'json', ...flags], { cwd: folder });
    const pairs = new Set(JSON.parse(run.stdout).grants.map(({ agent, url, server }) => `${agent} ${url ?? server}`));
    await editor.level('Show', filter).click();
    await expect(table.locator('.cell')).toHaveCount(pairs.size);
  }
  expect(await editor.copied('Copy as table')).toContain('| `release-bot` |  | all but 1 unasked |');
});

test('a cell shows its tools and leads to their form, and back', async ({ editor, page, folder, table, detail }) => {
  await open(editor, folder);
  await cell(table, 'escalator on github').click();
  await expect(detail).toContainText(/Allow\s*issue_write\s*add_issue_comment/);
  await expect(detail.locator('.users a')).toHaveCount(8);
  await editor.press('Edit these tools');
  await expect(editor.field('Server name')).toHaveValue('gh');
  await editor.level('issue_write', 'Off').click();
  await page.goBack();
  await expect(cell(table, 'escalator on github')).toHaveText('1 unasked');
  await expect(detail).not.toContainText('issue_write');
});

test('a break of the policy is marked, and mended from its cell', async ({ editor, folder, table, detail }) => {
  await appendFile(`${folder}/mcpform.toml`, '[policy]\nnew-tools = "ask"\n');
  await open(editor, folder);
  await expect(editor.main).toContainText('6 agents break your policy');
  await cell(table, 'docs-qa on deepwiki').click();
  await expect(detail).toContainText("the policy's limit is ask");
  await detail.getByRole('button', { name: /^Set .*ask/ }).click();
  await editor.press('Apply');
  await expect(cell(table, 'docs-qa on deepwiki')).toHaveText('all ask');
  await editor.press('Undo', editor.notice);
  await expect(cell(table, 'docs-qa on deepwiki')).toHaveAccessibleName(/against the policy/);
});

test('the table is one stop, and arrows move in it', async ({ editor, page, folder, table, detail }) => {
  await open(editor, folder);
  await page.getByRole('button', { name: 'Copy as table' }).focus();
  for (const key of ['Tab', 'ArrowDown', 'ArrowDown', 'ArrowRight']) await page.keyboard.press(key);
  await expect(cell(table, 'cost-report on tracker')).toBeFocused();
  await page.keyboard.press('Enter');
  await page.keyboard.press('Tab');
  await expect(detail).toBeFocused();
  await expect(detail).toContainText('create_ticket');
});

test('the stage switch changes every verdict', async ({ editor, folder, table, detail }) => {
  await open(editor, folder);
  await editor.level('Stage', 'staging').click();
  await expect(editor.main).toContainText('In staging, ');
  await cell(table, 'backfill on warehouse').click();
  await expect(detail).toContainText('warehouse.staging.acme.example.com');
  await editor.go('Problems');
  const { files } = JSON.parse(mcpform(['check', '--stage', 'staging', '--format', 'json'], { cwd: folder }).stdout);
  await expect(editor.problems.locator('li')).toHaveCount(files.flatMap(({ problems }) => problems).length);
  await editor.open(`${HEAD}tools: 1\n`);
  await expect(editor.problems).toContainText('tools');
  await expect(editor.level('Stage', 'staging')).toHaveCount(0);
});

test('a move from the table covers every stage, whichever is on show', async ({ editor, page, folder, table }) => {
  await open(editor, folder);
  await editor.level('Stage', 'staging').click();
  await cell(table, 'triage on linear').click();
  await editor.press('Move to a new URL…');
  await editor.field('New URL').fill('https://linear.example.com/mcp');
  await expect(page.getByRole('dialog')).toContainText('vlt_staging');
  await expect(page.getByRole('dialog')).toContainText('vlt_prod');
});

test('the navigation marks problems and edits, and unfolds the open agent', async ({ editor, folder, nav }) => {
  await open(editor, folder);
  await expect(nav.getByRole('heading')).toHaveText([
    /Agents15/,
    /Included files6/,
    /Environments2/,
    /Deployments6/,
    /Other/,
  ]);
  await expect(nav.getByRole('link', { name: /^backfill/ }).getByRole('img')).toHaveAccessibleName('error');
  await nav.getByRole('link', { name: /^docs-qa/ }).click();
  await editor.go('deepwiki');
  await editor.level('Default', 'Ask').click();
  await expect(nav.getByRole('link', { name: /^docs-qa/ })).toContainText('unsaved');
  await expect(nav.getByRole('link', { name: /^Changes/ })).toContainText('1');
  await editor.press('Undo');
  await expect(nav).not.toContainText('unsaved');
  await nav.getByRole('link', { name: /^prod/ }).click();
  await expect(nav.getByRole('link', { name: /^prod/ })).toHaveAttribute('aria-current', 'page');
  await expect(nav).not.toContainText('deepwiki');
});

test('Ctrl+K finds an agent, a server, a tool and an action', async ({ editor, page, folder }) => {
  await open(editor, folder);
  await expect(editor.switcher).toContainText('acme');
  const find = async (words) => {
    await page.keyboard.press('ControlOrMeta+k');
    await expect(page.getByRole('combobox', { name: /^An agent/ })).toBeFocused();
    await page.keyboard.type(words);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('dialog')).toBeHidden();
  };
  await find('responder');
  await expect(editor.switcher).toContainText('responder.yaml');
  await find('sentry');
  await expect(editor.field('Server name')).toHaveValue('sentry');
  await find('drop_table');
  await expect(editor.switcher).toContainText('backfill.yaml');
  await expect(editor.field('Server name')).toHaveValue('warehouse');
  await find('changes');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Changes');
});

test('a problem leads to its line, and to its rule', async ({ editor, page, folder }) => {
  await open(editor, folder);
  await editor.go('Problems');
  const first = editor.problems.locator('li').first();
  const [manual] = await Promise.all([page.waitForEvent('popup'), first.getByRole('link').click()]);
  await expect(manual.locator(':target')).toHaveText('blocked-server');
  await expect(manual.locator(':target ~ details pre').first()).toBeInViewport();
  expect(await violations(manual)).toEqual([]);
  await first.locator('.jump').click();
  await expect(editor.source).toBeFocused();
  expect(await page.evaluate(() => getSelection().toString())).toContain('mcp.pastes.example.net');
});

test('an edit of an include is reviewed with whom it reaches, and can be reverted', async ({
  editor,
  page,
  folder,
  nav,
}) => {
  await open(editor, folder);
  await nav.getByRole('link', { name: /^github-read/ }).click();
  await editor.append('  - {name: merge_pull_request, enabled: true}');
  await editor.go('Changes');
  await expect(editor.main).toContainText('1 gain and no loss. That reaches 5 agents');
  await expect(editor.main).toContainText(/merge_pull_request off → allow.*3 of them run on a schedule/);
  await expect(page.locator('.detail .come')).toContainText(['merge_pull_request']);
  expect(await editor.copied('Copy for a pull request')).toContain(`- \`${GITHUB_READ}\`:13 \`github\``);
  await editor.press(`Revert ${GITHUB_READ}`);
  await expect(editor.main).toContainText('No change.');
  await editor.press('Undo', editor.notice);
  await expect(editor.main).toContainText('1 gain');
});

test('a project is compared with a chosen folder, and a file with another', async ({
  editor,
  page,
  folder,
  nav,
}, info) => {
  const other = info.outputPath('before');
  await cp(folder, other, { recursive: true });
  const prod = await readFile(`${other}/environments/prod.yaml`, 'utf8');
  await writeFile(`${other}/environments/prod.yaml`, prod.replace('      - mcp.slack.com\n', ''));
  await open(editor, folder);
  await nav.getByRole('link', { name: /^staging/ }).click();
  await editor.go('Changes');
  await page.getByText('Compare with another version').click();
  await page.getByLabel('Choose a folder…').setInputFiles(other);
  await expect(editor.main).toContainText(/against the folder before: 1 gain.*Admits mcp.slack.com/);
  await expect(page.getByRole('button', { name: /^Revert/ })).toHaveCount(0);
  await editor.press('acme/environments/prod.yaml');
  await expect(editor.main).toContainText('allow_mcp_servers false → true');
});

test('vaults that were entered become a stage that the CLI checks', async ({ editor, folder }) => {
  await open(editor, folder);
  await editor.addCredentials(credential('https://mcp.slack.com/sse', { vault: 'vlt_qa' }));
  await editor.submit('Stage name', 'prod', 'Save as a stage');
  await expect(editor.main).toContainText('There is a stage prod already.');
  await editor.submit('Stage name', 'qa', 'Save as a stage');
  await editor.press('Undo', editor.notice);
  await expect(editor.level('Stage', 'qa')).toHaveCount(0);
  await editor.submit('Stage name', 'qa', 'Save as a stage');
  await expect(editor.level('Stage', 'qa')).toBeChecked();
  await editor.go('Changes');
  const patch = await editor.downloaded(() => editor.press('Download as a patch'));
  execFileSync('git', ['init', '-q'], { cwd: folder });
  execFileSync('git', ['apply'], { cwd: folder, input: patch.text });
  const { files } = JSON.parse(mcpform(['check', '--stage', 'qa', '--format', 'json'], { cwd: folder }).stdout);
  const problems = files.flatMap((file) => file.problems);
  expect(problems.map(({ message }) => message).join()).toContain(
    'for `https://mcp.slack.com/sse`, differs in its path',
  );
  await editor.go('Problems');
  const count = (wanted) => problems.filter(({ severity }) => severity === wanted).length;
  await expect(editor.main).toContainText(
    new RegExp(`${count('error')} errors?, ${count('warning')} warnings and ${count('note')} notes`),
  );
});

test('500 agents and 40 servers stay usable on a phone', async ({ editor, page, table, detail }, info) => {
  const bot = (n) => {
    const server = `{ type: url, name: s${n % 40}, url: "https://s${n % 40}.example.com" }`;
    return `${HEAD}mcp_servers: [${server}]\ntools: [{ type: mcp_toolset, mcp_server_name: s${n % 40} }]\n`;
  };
  await page.setViewportSize({ width: 390, height: 800 });
  const files = Array.from({ length: 500 }, (_, n) => [`agents/bot-${n}.yaml`, bot(n)]);
  await editor.openFolder(info.outputPath('many'), Object.fromEntries(files));
  await expect(table.locator('thead th')).toHaveCount(41, { timeout: 60_000 });
  expect(await agentsIn(table).count()).toBeLessThan(100);
  await editor.field('Find an agent').fill('bot-479');
  await cell(table, 'bot-479 on s39').click();
  await expect(detail.getByRole('heading', { name: 'bot-479 on s39' })).toBeInViewport();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

test('the open agent stays in sight in the navigation, however far down the list it is', async ({
  editor,
  page,
  nav,
}, info) => {
  const files = Array.from({ length: 200 }, (_, n) => [`agents/bot-${100 + n}.yaml`, HEAD]);
  await editor.openFolder(info.outputPath('many'), Object.fromEntries(files));
  await expect(page.getByRole('table', { name: 'Access' })).toBeVisible();
  for (const name of ['bot-290', 'bot-123']) {
    await page.keyboard.press('ControlOrMeta+k');
    await page.getByRole('combobox', { name: /^An agent/ }).fill(name);
    await page.keyboard.press('Enter');
    for (const step of [() => editor.stored(name), () => page.reload()]) {
      await step();
      await expect(editor.source).toBeVisible();
      // Scrolling near the end of the list would bring in more agents by now.
      await page.waitForTimeout(500);
      await expect(nav.getByRole('link', { name })).toBeInViewport();
      await expect(nav.getByRole('link', { name: 'Overview' })).toBeInViewport();
    }
  }
});

for (const colorScheme of ['light', 'dark']) {
  test(`a project's screens have no violation of accessibility, in ${colorScheme}`, async ({
    editor,
    page,
    folder,
    table,
    nav,
  }) => {
    await page.emulateMedia({ colorScheme });
    await appendFile(`${folder}/mcpform.toml`, '[policy]\nnew-tools = "ask"\n');
    await open(editor, folder);
    const steps = [
      () => cell(table, 'release-bot on github').click(),
      () => editor.go('Problems'),
      () => nav.getByRole('link', { name: /^release-bot/ }).click(),
      () => editor.append('skills: [skill_1]').then(() => editor.go('Changes')),
      () => page.keyboard.press('ControlOrMeta+k').then(() => expect(page.getByRole('dialog')).toBeVisible()),
    ];
    for (const step of steps) {
      await step();
      expect(await violations(page)).toEqual([]);
    }
  });
}

test('no label of the navigation is cut at 1280 px, and a phone has room for a finger', async ({
  editor,
  page,
  folder,
  nav,
}) => {
  await page.setViewportSize({ width: 1280, height: 800 });
  await open(editor, folder);
  await nav.getByRole('link', { name: /^responder/ }).click();
  const cut = (labels) =>
    labels.filter((label) => label.scrollWidth > label.clientWidth).map((label) => label.textContent);
  expect(await nav.locator('a > :first-child').evaluateAll(cut)).toEqual([]);
  await page.setViewportSize({ width: 390, height: 800 });
  const heights = await page
    .locator('header button:visible:not(.skip), nav a')
    .evaluateAll((all) => all.map((one) => one.offsetHeight));
  expect(Math.min(...heights)).toBeGreaterThanOrEqual(40);
});

test('Ctrl+K prefers the folder on show, and names any other', async ({ editor, page, folder }, info) => {
  await open(editor, folder);
  await cp(folder, info.outputPath('other'), { recursive: true });
  await editor.openFolder(info.outputPath('other'), {});
  await expect(editor.switcher).toContainText('other');
  await editor.press('Go to…');
  await page.getByRole('combobox', { name: /^An agent/ }).fill('triage.md agent ·');
  await expect(page.getByRole('option').nth(1)).toContainText('acme/teams');
  await page.keyboard.press('Enter');
  await expect(editor.switcher).toContainText('other/teams');
});

test('Back returns to the file as well as the screen', async ({ editor, page, folder, nav, table }) => {
  await open(editor, folder);
  await nav.getByRole('link', { name: /^triage/ }).click();
  await editor.go('linear');
  await nav.getByRole('link', { name: /^escalator/ }).click();
  await nav.getByRole('link', { name: /^responder/ }).click();
  await page.goBack();
  await expect(editor.switcher).toContainText('escalator.yaml');
  await page.goBack();
  await expect(editor.field('Server name')).toHaveValue('linear');
  await page.goBack();
  await page.goBack();
  await expect(table).toBeVisible();
});

test('typing that waits in another file stays in sight', async ({ editor, page, folder, nav }) => {
  await open(editor, folder);
  await nav.getByRole('link', { name: /^triage/ }).click();
  await editor.go('github');
  await editor.retype('Server URL', 'https://new.example.com');
  await nav.getByRole('link', { name: /^docs-qa/ }).click();
  await editor.press('Save');
  await expect(editor.notice).toContainText(/Server URL is not in .*triage.md yet/);
  await page.getByRole('button', { name: /1 field not yet in the file/ }).click();
  await editor.press('Go to the field');
  await expect(editor.field('Server URL')).toHaveValue('https://new.example.com');
});

test('Vaults has those of the stage, whichever file was open, and broken settings are named', async ({
  editor,
  folder,
  nav,
}) => {
  await open(editor, folder);
  await nav.getByRole('link', { name: /^prod/ }).click();
  await editor.go('Vaults');
  await expect(editor.main).toContainText(/vlt_prod.*vlt_staging/);
  await editor.level('Stage', 'staging').click();
  await expect(editor.main).not.toContainText('vlt_prod');
  await nav.getByRole('link', { name: /^mcpform.toml/ }).click();
  await editor.append('[stages.');
  await editor.go('Access');
  await expect(editor.main).toContainText('mcpform.toml has a mistake');
});
