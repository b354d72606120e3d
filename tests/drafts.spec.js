import { readFileSync } from 'node:fs';
import { Editor, HEAD, URL_A, agent, expect, test, violations } from './support.js';

const fixture = (name) => readFileSync(`crates/core/tests/fixtures/${name}`, 'utf8').trim();

async function secondTab({ page, site }, fragment) {
  const editor = new Editor(await page.context().newPage(), site);
  await editor.visit(fragment);
  return editor;
}

test('a draft and its context survive a reload at once after a keystroke', async ({ editor, page }) => {
  await editor.open(agent());
  await editor.addCredentials(URL_A);
  await editor.rename('Kept');
  await page.reload();
  await expect(editor.field('Name')).toHaveValue('Kept');
  await editor.go('docs');
  await expect(editor.main).toContainText('✓ Matches');
  await editor.go('Changes');
  await expect(editor.main).toContainText('Triage → Kept');
});

test('a link and an example leave a file of the same name alone', async ({ editor, page }) => {
  await editor.open(agent(), 'agent.allowlist.yaml');
  const link = await editor.copied('Share');
  await editor.rename('Mine');
  await editor.press('Save');
  await editor.press('I have replaced it');
  await page.goto(link);
  await expect(editor.notice).toContainText('this one is named agent.allowlist-2.yaml');
  await editor.switcher.click();
  await editor.press('An allowlist');
  await expect(editor.switcher).toContainText('agent.allowlist-3.yaml');
  await editor.switcher.click();
  await editor.press('agent.allowlist.yaml');
  expect(await editor.text()).toBe(agent().replace('Triage', 'Mine'));
});

test('edits to two files in two closed tabs are both there on return', async ({ editor }, info) => {
  await editor.openFolder(info.outputPath('team'), { 'agents/a.yaml': HEAD, 'agents/b.yaml': HEAD });
  await editor.enter();
  await editor.stored('b.yaml');
  const other = await secondTab(editor);
  await editor.rename('First');
  await editor.stored('First');
  await other.switcher.click();
  await other.press('team/agents/b.yaml');
  await other.rename('Second');
  await other.stored('Second');
  await expect(editor.main).toContainText('another tab has unsaved edits to b.yaml');
  await Promise.all([editor.page.close(), other.page.close()]);

  const back = await secondTab(editor);
  await expect(back.main).toContainText('another tab has unsaved edits to a.yaml');
  expect(await violations(back.page)).toEqual([]);
  await back.press('Bring them here');
  await back.page.reload();
  expect(await back.text()).toContain('Second');
  await expect(back.main).not.toContainText('another tab');
  await back.switcher.click();
  await back.press('team/agents/a.yaml');
  expect(await back.text()).toContain('First');
});

test('edits that clash stay in their own draft, and are announced once', async ({ editor }) => {
  await editor.open(HEAD);
  await editor.stored('triage.yaml');
  const other = await secondTab(editor);
  await other.rename('Second');
  await editor.rename('First');
  await other.stored('Second');
  await expect(editor.main).toContainText('another tab has unsaved edits to triage.yaml');
  await editor.stored('First');
  await other.page.reload();
  await expect(other.main).toContainText('another tab');
  await expect(other.page.getByRole('button', { name: 'Bring them here' })).toHaveCount(0);
  await other.press('Leave them there');
  await other.page.reload();
  await expect(other.field('Name')).toHaveValue('Second');
  await expect(other.main).not.toContainText('another tab');
});

const DELETIONS = {
  Delete: (tab) => tab.press('Delete'),
  'Forget everything': async (tab) => {
    await tab.press('Forget everything…');
    await Promise.all([tab.page.waitForEvent('load'), tab.press('Forget it all')]);
  },
};

for (const [name, remove] of Object.entries(DELETIONS)) {
  test(`${name} in a second tab leaves the first its unsaved work`, async ({ editor, page }) => {
    await editor.open(HEAD);
    await editor.rename('First');
    await editor.stored('First');
    const other = await secondTab(editor);
    other.page.on('dialog', (dialog) => dialog.accept());
    await other.rename('Second');
    await other.stored('Second');
    await editor.stored('First');
    const key = await page.evaluate(() => sessionStorage['mcpform.tab']);
    await other.switcher.click();
    await remove(other);
    await expect.poll(() => page.evaluate((old) => old in localStorage, key)).toBe(false);
    await page.reload();
    await expect(editor.field('Name')).toHaveValue('First');
  });
}

test('a tab with nothing unsaved lets its draft be forgotten, and says so', async ({ editor, page }) => {
  await editor.open(HEAD);
  await editor.stored('triage.yaml');
  await expect(page.getByRole('banner')).toContainText('Draft kept');
  const other = await secondTab(editor);
  await other.switcher.click();
  await DELETIONS['Forget everything'](other);
  await expect(editor.notice).toContainText("Another tab deleted this tab's draft");
  await expect(page.getByRole('banner')).not.toContainText('Draft kept');
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
});

test('two tabs each keep their own version', async ({ editor }) => {
  await editor.open(HEAD);
  await editor.rename('First');
  await editor.stored('First');
  const other = await secondTab(editor);
  await other.rename('Second');
  await other.stored('Second');
  await editor.stored('First');
  for (const [tab, name] of [
    [editor, 'First'],
    [other, 'Second'],
  ]) {
    await tab.page.reload();
    await expect(tab.field('Name')).toHaveValue(name);
  }
  await other.switcher.click();
  await other.press('Open this draft');
  await expect(other.page.getByRole('heading', { level: 1 })).toHaveText('First');
});

test('full storage is said plainly, and editing goes on', async ({ editor, page }) => {
  await page.evaluate(() => {
    for (let size = 1 << 22, n = 0; size;) {
      try {
        localStorage.setItem(`filler${n++}`, 'x'.repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  await editor.rename('Unkept');
  await expect(editor.main).toContainText("This browser's storage is full");
  expect(await editor.text()).toContain('Unkept');
});

test('so is storage that is turned off', async ({ editor, page }) => {
  await page.addInitScript(() => {
    const get = () => {
      throw new DOMException('Access is denied', 'SecurityError');
    };
    Object.defineProperties(window, { localStorage: { get }, sessionStorage: { get } });
  });
  await page.reload();
  await editor.rename('Unkept');
  await expect(editor.main).toContainText('storage is turned off');
});

test('an unreadable draft is kept and can be downloaded, and one action forgets everything', async ({
  editor,
  page,
}) => {
  await page.evaluate(() => localStorage.setItem('mcpform.draft.old', '{"version": 1, "fil'));
  await page.reload();
  await expect(editor.notice).toContainText('cannot be read');
  await editor.rename('Fresh');
  await editor.stored('Fresh');
  await editor.switcher.click();
  expect((await editor.downloaded(() => editor.press('Download it'))).text).toBe('{"version": 1, "fil');
  await editor.press('Forget everything…');
  await Promise.all([page.waitForEvent('load'), editor.press('Forget it all')]);
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Issue Triage');
  expect(await page.evaluate(() => localStorage.length + sessionStorage.length)).toBe(0);
});

test('a draft and a link of version 1 open, and a cut link says so', async ({ editor, page }) => {
  await page.evaluate((draft) => localStorage.setItem('mcpform.draft.fixture', draft), fixture('draft-1.json'));
  await page.reload();
  expect(await editor.text()).toBe(`\ufeff# é 🙂\r\n${agent('${DOCS_URL}')}`);
  await expect(editor.main).toContainText(/✓ Allowed.*✓ Docs/);
  await editor.visit(fixture('link-1.txt').slice(0, -6));
  await expect(editor.notice).toContainText('cut off');
  await editor.visit(fixture('link-1.txt'));
  await expect(editor.switcher).toHaveText(/^triage.yaml/);
  expect(await editor.text()).toBe(`\ufeff# é 🙂\r\n${HEAD}`);
});

test('after a panic the user still gets their text', async ({ editor, page }) => {
  await editor.open(HEAD);
  await editor.rename('Rescued');
  await page.evaluate(() => {
    const { createElement } = document;
    document.createElement = (name) => createElement.call(document, name === 'section' ? '<' : name);
    location.hash = '#/';
  });
  await expect(page.getByLabel('triage.yaml')).toHaveValue(HEAD.replace('Triage', 'Rescued'));
  expect((await editor.downloaded(() => editor.press('Download triage.yaml'))).text).toContain('Rescued');
  expect(editor.faults.splice(0).join()).toContain('panicked');
});
