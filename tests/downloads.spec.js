// Saving where the browser cannot write.
import { execFileSync } from 'node:child_process';
import { cp } from 'node:fs/promises';
import { dirname } from 'node:path';
import { filesIn } from './disk.js';
import { HEAD, KEY, URL_A, agent, expect, named, test, violations } from './support.js';

const BOT = 'teams/payments/agents/release-bot.yaml';
const AWKWARD = 'teams/my team/agents/é.yaml';

test.beforeEach(async ({ editor, page }) => {
  await page.addInitScript(() => (window.showOpenFilePicker = undefined));
  await page.reload();
  await expect(editor.source).toBeVisible();
});

test("git applies one patch of a folder's changes, and then the next", async ({ editor, page }, info) => {
  const folder = info.outputPath('repository/acme');
  await cp('examples/acme', folder, { recursive: true });
  execFileSync('git', ['init', '--quiet'], { cwd: dirname(folder) });
  await editor.openFolder(folder, { [AWKWARD]: `\ufeff${HEAD.replace('\n', '\r\n').trimEnd()}` });
  await editor.enter();
  await expect(page.getByRole('button', { name: 'Copy source' })).toHaveClass('primary');
  const before = filesIn(folder);
  const applyPatch = async () => {
    await editor.press('Save');
    const { name, text } = await editor.downloaded(() => editor.press('Download the patch'));
    expect(name).toBe('acme.patch');
    execFileSync('git', ['apply'], { cwd: folder, input: text, stdio: 'pipe' });
  };
  await editor.show(`acme/${AWKWARD}`);
  await editor.rename('Awkward');
  await editor.show(`acme/${BOT}`);
  await editor.rename('Shipper');
  await editor.press('New');
  await page.reload();
  await applyPatch();
  const after = {
    ...before,
    [AWKWARD]: named(before[AWKWARD], 'Awkward'),
    [BOT]: named(before[BOT], 'Shipper'),
    'teams/payments/agents/agent.new.yaml': named(HEAD, 'New agent'),
  };
  expect(filesIn(folder)).toEqual(after);
  expect(await violations(page)).toEqual([]);
  expect(await editor.downloaded(() => editor.press(`Download acme/${BOT}`))).toEqual({
    name: 'release-bot.yaml',
    text: after[BOT],
  });

  await editor.press('Mark 3 files as saved');
  await expect(page.getByRole('dialog')).toContainText('Everything is saved');
  await page.keyboard.press('Escape');
  await editor.show(`acme/${BOT}`);
  await editor.rename('Again');
  await applyPatch();
  expect(filesIn(folder)).toEqual({ ...after, [BOT]: named(before[BOT], 'Again') });

  await page.keyboard.press('Escape');
  const mark = editor.switcher.getByRole('img', { name: 'unsaved' });
  await expect(mark).toBeVisible();
  await page.getByLabel('Open folder').setInputFiles(folder);
  await expect(mark).toBeHidden();
});

test('a download leaves its file unsaved, and the original brings no edit back out', async ({ editor }) => {
  await editor.open(`\ufeff${HEAD}`);
  await editor.show('triage.yaml');
  await editor.rename('Mine');
  const edited = `\ufeff${named(HEAD, 'Mine')}`;
  expect(await editor.downloaded(() => editor.press('Save'))).toEqual({ name: 'triage.yaml', text: edited });
  await expect(editor.notice).toContainText('The original is unchanged');
  await editor.open(`\ufeff${HEAD}`);
  await expect(editor.notice).toContainText('Your unsaved edits to 1 file are kept');
  await expect(editor.switcher.getByRole('img', { name: 'unsaved' })).toBeVisible();
  expect(await editor.text()).toBe(edited);
});

test('another file of the same name can be opened beside an edited one', async ({ editor }) => {
  await editor.open(HEAD);
  await editor.show('triage.yaml');
  await editor.rename('Mine');
  await editor.open(agent());
  await editor.press('Open as two files');
  expect(await editor.text()).toBe(agent());
  await editor.switcher.click();
  await editor.press('triage.draft.yaml');
  expect(await editor.text()).toBe(named(HEAD, 'Mine'));
});

test('a patch is refused if a secret is missing from it', async ({ editor, page }, info) => {
  page.on('dialog', (dialog) => dialog.accept());
  const folder = info.outputPath('team');
  await editor.openFolder(folder, { 'agents/a.yaml': agent(`${URL_A}?api_key=${KEY}`) });
  await editor.go('docs');
  await editor.retype('Server name', 'wiki');
  await page.reload();
  await editor.press('Save');
  await editor.press('Download the patch');
  await expect(editor.notice).toContainText('where a secret was');
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), editor.press('Open it again', editor.notice)]);
  await chooser.setFiles(folder);
  await expect(editor.notice).toContainText('Put 1 secret back');
  await editor.press('Save');
  const { text } = await editor.downloaded(() => editor.press('Download the patch'));
  expect(text).toContain(KEY);
});
