// Saving where the browser can write.
import { chromium } from '@playwright/test';
import { Disk, filesIn } from './disk.js';
import { Editor, HEAD, KEY, URL_A, agent, credential, expect, named, test as base, violations } from './support.js';

const ACME = filesIn('examples/acme', 'acme/');
const BOT = 'acme/teams/payments/agents/release-bot.yaml';
const QA = 'acme/teams/data/agents/docs-qa.yaml';

const test = base.extend({
  /** Starts the browser on one profile, and quits it first if it is running. */
  start: async ({ site, launchOptions, viewport, permissions }, use, info) => {
    let context;
    const errors = [];
    await use(async () => {
      await context?.close();
      context = await chromium.launchPersistentContext(info.outputPath('profile'), {
        ...launchOptions,
        viewport,
        permissions,
      });
      context.on('weberror', (error) => errors.push(String(error.error())));
      context.on('console', (message) => ['error', 'warning'].includes(message.type()) && errors.push(message.text()));
      const editor = new Editor(await context.newPage(), site);
      await editor.visit();
      return {
        editor,
        page: editor.page,
        disk: new Disk(editor),
        mark: editor.switcher.getByRole('img', { name: 'unsaved' }),
      };
    });
    await context?.close();
    expect(errors).toEqual([]);
  },
});

/** A browser that has opened one of these files, or the folder of them all. */
async function opened(start, files, path = Object.keys(files)[0].split('/')[0]) {
  const browser = await start();
  await browser.disk.write(files);
  await browser.disk.open(path);
  await expect(browser.editor.switcher).toContainText(path.split('/').at(-1));
  if (browser.page.url().endsWith('#/access')) await browser.editor.enter();
  return browser;
}

test('after a restart Save asks for permission, and writes the changed and new files alone', async ({ start }) => {
  let { editor, page } = await opened(start, ACME);
  let disk;
  await editor.show(QA);
  await editor.rename('Answers');
  await editor.show(BOT);
  await editor.rename('Shipper');
  await editor.press('New');
  await editor.switcher.click();
  page.once('dialog', (dialog) => dialog.accept('teams/new/agents/scout.yaml'));
  await editor.press('Rename acme/teams/payments/agents/agent.new.yaml');
  await editor.stored('scout.yaml');

  ({ editor, page, disk } = await start());
  // The private file system never asks, so the user's answers are played here.
  await page.evaluate(
    () => (FileSystemHandle.prototype.requestPermission = async ({ mode }) => window.answers?.[mode] ?? 'denied'),
  );
  await editor.press('Save 3 files');
  await expect(editor.notice).toContainText(/Nothing was saved.*not given permission/);
  expect(await disk.read()).toEqual(ACME);
  await page.evaluate(() => (window.answers = { readwrite: 'granted' }));
  await editor.press('Save 3 files');
  await expect(editor.notice).toContainText('Saved 3 files');
  expect(await disk.read()).toEqual({
    ...ACME,
    [QA]: named(ACME[QA], 'Answers'),
    [BOT]: named(ACME[BOT], 'Shipper'),
    'acme/teams/new/agents/scout.yaml': named(HEAD, 'New agent'),
  });
  expect(await violations(page)).toEqual([]);
  await page.reload();
  await expect(page.getByRole('button', { name: 'Save', exact: true })).toHaveClass('primary');
  await editor.press('Save');
  await expect(editor.notice).toContainText('no changes to save');
});

test('the unsaved mark follows the disk through Save, Undo and a reload', async ({ start }) => {
  const { editor, page, disk, mark } = await opened(start, { 'triage.yaml': `\ufeff${HEAD}` });
  await expect(mark).toBeHidden();
  await editor.rename('Mine');
  await expect(mark).toBeVisible();
  await page.keyboard.press('ControlOrMeta+s');
  await expect(editor.notice).toContainText('Saved triage.yaml');
  await expect(mark).toBeHidden();
  await expect(page.getByRole('navigation')).not.toContainText('edited');
  expect(await disk.read()).toEqual({ 'triage.yaml': `\ufeff${named(HEAD, 'Mine')}` });
  await editor.press('Undo');
  await expect(mark).toBeVisible();
  await page.reload();
  await expect(mark).toBeVisible();
  await expect(page.getByRole('button', { name: 'Save', exact: true })).toHaveClass('primary');
  await editor.press('Save');
  await expect(mark).toBeHidden();
  expect(await disk.read()).toEqual({ 'triage.yaml': `\ufeff${HEAD}` });
});

test('a handle is stored at once, since a page that is closing has no time for it', async ({ start }) => {
  const { page, disk } = await start();
  await disk.write({ 'triage.yaml': HEAD });
  // The draft's own timer never fires.
  await page.evaluate(() => {
    const put = IDBObjectStore.prototype.put;
    window.setTimeout = () => 0;
    IDBObjectStore.prototype.put = function (...args) {
      this.transaction.addEventListener('complete', () => (window.isStored = true));
      return put.apply(this, args);
    };
  });
  await disk.open('triage.yaml');
  await expect.poll(() => page.evaluate(() => window.isStored)).toBe(true);
  await page.reload();
  await expect(page.getByRole('button', { name: 'Save', exact: true })).toHaveClass('primary');
});

const THEIRS = agent('https://moved.example.com/mcp');
const CHOICES = {
  'Combine both': named(THEIRS, 'Mine'),
  'Keep only mine': named(agent(), 'Mine'),
  "Keep only the disk's": THEIRS,
};

for (const [choice, expected] of Object.entries(CHOICES)) {
  test(`a change on disk holds up the whole save until the user chooses: ${choice}`, async ({ start }) => {
    const { editor, page, disk } = await opened(start, { 'team/agents/a.yaml': HEAD, 'team/agents/b.yaml': agent() });
    await editor.rename('Other');
    await editor.show('team/agents/b.yaml');
    await editor.rename('Mine');
    await disk.write({ 'team/agents/b.yaml': THEIRS });
    await editor.press('Save 2 files');
    await expect(page.getByRole('group', { name: 'Your edits' })).toContainText('+name: Mine');
    await expect(page.getByRole('group', { name: 'On disk' })).toContainText('moved.example.com');
    expect(await violations(page)).toEqual([]);
    await page.keyboard.press('Escape');
    expect(await disk.read()).toEqual({ 'team/agents/a.yaml': HEAD, 'team/agents/b.yaml': THEIRS });
    await editor.press('Save 2 files');
    await editor.press(choice);
    await expect(editor.notice).toContainText('Saved');
    expect(await disk.read()).toEqual({ 'team/agents/a.yaml': named(HEAD, 'Other'), 'team/agents/b.yaml': expected });
    expect(await editor.text()).toBe(expected);
  });
}

test('opening a folder again keeps edits, takes what is new, and asks about the rest', async ({ start }) => {
  const path = (name) => `team/agents/${name}.yaml`;
  const names = ['clashing', 'deleted', 'edited', 'gone', 'pulled'];
  const { editor, page, disk } = await opened(start, Object.fromEntries(names.map((name) => [path(name), HEAD])));
  for (const name of names.slice(0, 3)) {
    await editor.show(path(name));
    await editor.rename('Mine');
  }
  const theirs = named(HEAD, 'Theirs');
  await disk.write({
    [path('clashing')]: theirs,
    [path('deleted')]: null,
    [path('gone')]: null,
    [path('pulled')]: theirs,
    [path('added')]: theirs,
  });
  await disk.open('team');
  await expect(page.getByRole('dialog')).toContainText(/clashing.yaml has changed on disk too.*1 more file/);
  await expect(page.getByRole('button', { name: 'Combine both' })).toHaveCount(0);
  await page.keyboard.press('Escape');
  await expect(editor.main).toContainText('2 files changed both here and on disk');
  await editor.press('Compare and choose…');
  await editor.press("Keep only the disk's");
  await expect(page.getByRole('dialog')).toContainText('deleted.yaml is no longer on disk');
  await editor.press('Keep mine');
  await editor.switcher.click();
  await expect(page.locator('dialog .name')).toHaveText(['clashing', 'deleted', 'edited', 'pulled', 'added'].map(path));
  await editor.press(path('pulled'));
  expect(await editor.text()).toBe(theirs);
  await editor.press('Save 2 files');
  await expect(editor.notice).toContainText('Saved 2 files');
  const mine = named(HEAD, 'Mine');
  expect(await disk.read()).toEqual({
    [path('clashing')]: theirs,
    [path('deleted')]: mine,
    [path('edited')]: mine,
    [path('pulled')]: theirs,
    [path('added')]: theirs,
  });
});

test('two files of one name, and a link to a third, are each saved in their own place', async ({ start }) => {
  const { editor, page, disk, mark } = await opened(
    start,
    { 'one/agent.yaml': HEAD, 'two/agent.yaml': agent() },
    'one/agent.yaml',
  );
  await editor.rename('One');
  const link = await editor.copied('Share');
  await disk.open('two/agent.yaml');
  await expect(editor.switcher).toContainText('agent-2.yaml');
  await editor.rename('Two');
  await page.goto(link);
  await expect(editor.switcher).toContainText('agent-3.yaml');
  await editor.press('Save 2 files');
  await expect(editor.notice).toContainText(/Saved 2 files.*1 other unsaved file/);
  await disk.aimPickers('shared.yaml');
  await editor.press('Save');
  await expect(editor.notice).toContainText('Saved shared.yaml');
  await editor.rename('Three');
  await editor.press('Save');
  await expect(mark).toBeHidden();
  expect(await disk.read()).toEqual({
    'one/agent.yaml': named(HEAD, 'One'),
    'two/agent.yaml': named(agent(), 'Two'),
    'shared.yaml': named(HEAD, 'Three'),
  });
});

test("a folder's settings and all that they name are kept without secrets, which Save takes from the disk", async ({
  start,
}) => {
  const files = {
    'team/agents/a.yaml': agent(`${URL_A}?api_key=${KEY}`),
    'team/mcpform.toml': '[stages.prod]\ncredentials = ["prod.jsonl", ".private/urls.txt"]\n',
    'team/prod.jsonl': `${credential('https://one.example.com', { token: 'planted' })}\n${credential('https://other.example.com', { token: 'planted-too' })}\n`,
    'team/.private/urls.txt': 'https://two.example.com/mcp\n',
  };
  let { editor } = await opened(start, files);
  let page, disk;
  await editor.rename('Mine');
  const stored = await editor.stored('Mine');
  expect(stored).toMatch(/two.example.com.*stages.prod.*one.example.com/);
  expect(stored).not.toMatch(new RegExp(`planted|${KEY}`));

  ({ editor, page, disk } = await start());
  await expect(editor.main).toContainText('This copy lacks 1 secret');
  await editor.press('Save 1 file');
  await expect(editor.notice).toContainText('Saved');
  expect(await disk.read()).toEqual({ ...files, 'team/agents/a.yaml': named(files['team/agents/a.yaml'], 'Mine') });
  await page.reload();
  await expect(page.getByRole('button', { name: 'Save', exact: true })).toHaveClass('primary');
  await editor.press('Open it again');
  await expect(editor.notice).toContainText('Put 3 secrets back');
});

test('a second tab can save too, and does not overwrite what the first saved', async ({ start }) => {
  const { editor, page, disk } = await opened(start, { 'triage.yaml': HEAD });
  await editor.stored('triage.yaml');
  const other = new Editor(await page.context().newPage(), editor.site);
  await other.visit();
  await other.rename('Second');
  await editor.rename('First');
  await editor.press('Save');
  await expect(editor.notice).toContainText('Saved');
  await other.page.reload();
  await expect(other.page.getByRole('button', { name: 'Save', exact: true })).toHaveClass('primary');
  await other.press('Save');
  await expect(other.page.getByRole('group', { name: 'On disk' })).toContainText('First');
  expect(await disk.read()).toEqual({ 'triage.yaml': named(HEAD, 'First') });
});

test('an empty folder says so, and Forget everything forgets the handles', async ({ start }) => {
  const { editor, page, disk } = await opened(start, { 'triage.yaml': HEAD });
  await disk.open('empty');
  await expect(editor.notice).toContainText('There is no agent definition in that folder');
  const handles = () =>
    page.evaluate(async () => {
      const result = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
      return result((await result(indexedDB.open('mcpform'))).transaction('handles').objectStore('handles').count());
    });
  await editor.stored('triage.yaml');
  await expect.poll(handles).toBe(1);
  await editor.switcher.click();
  await editor.press('Forget everything…');
  await Promise.all([page.waitForEvent('load'), editor.press('Forget it all')]);
  expect(await handles()).toBe(0);
});
