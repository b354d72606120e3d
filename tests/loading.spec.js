// The parts that are fetched after the first paint: the second module and CodeMirror.
import { readFileSync, readdirSync } from 'node:fs';
import { brotliCompressSync } from 'node:zlib';
import { Editor, expect, test } from './support.js';

const PARTS = { 'the second module': '**/later/*.wasm', CodeMirror: '**/later/*.js' };
/** The sizes reached, plus 2%. */
const MOST_BROTLI_BYTES = { dist: 642_000, 'dist/later': 430_000 };

/** Keeps every later part from arriving until the result is called. */
async function hold(page) {
  const { promise: released, resolve: release } = Promise.withResolvers();
  await page.route('**/later/*', (route) => released.then(() => route.continue()));
  return release;
}

test('the later parts are fetched unasked, so every screen then works offline', async ({ editor, page, context }) => {
  await page.waitForLoadState('networkidle');
  await context.setOffline(true);
  await editor.go('Vaults');
  await expect(editor.field('Credentials')).toBeVisible();
  await page.keyboard.press('ControlOrMeta+k');
  await expect(page.getByRole('dialog')).toBeVisible();
});

test('what is typed and asked for before they arrive is carried out', async ({ page, site, faults }) => {
  const [editor, release] = [new Editor(page, site), await hold(page)];
  await page.goto(`${site}#/server/1`, { waitUntil: 'commit' });
  await editor.retype('Server URL', 'ftp://early.example.com');
  await expect.poll(() => editor.rules()).toContain('malformed-url');
  await editor.retype('Server name', 'early');
  await editor.go('Vaults');
  await expect(editor.source).toHaveCount(0);
  release();
  await expect(editor.field('Credentials')).toBeVisible();
  await expect(editor.source).toContainText('url: ftp://early.example.com');
  await expect(editor.source).toContainText('name: early');
  await editor.press('Undo');
  await expect(editor.source).not.toContainText('name: early');
  await editor.press('Undo');
  await expect(editor.source).not.toContainText('early');
  expect(faults).toEqual([]);
});

test('a file that is opened before they arrive is shown afterwards', async ({ page, site, faults }) => {
  const [editor, release] = [new Editor(page, site), await hold(page)];
  await page.goto(site, { waitUntil: 'commit' });
  await editor.choose('early.yaml', 'name: Early\nmodel: claude-opus-5\n');
  release();
  await expect(editor.source).toContainText('name: Early');
  expect(faults).toEqual([]);
});

for (const [name, pattern] of Object.entries(PARTS)) {
  test(`if ${name} cannot be fetched, the page says so, keeps edits and tries again`, async ({
    page,
    site,
    faults,
  }) => {
    const editor = new Editor(page, site);
    const banner = page.getByText('A part of the editor could not be fetched');
    await page.route(pattern, (route) => route.fulfill({ status: 503 }));
    await page.goto(`${site}#/server/1`);
    await expect(banner).toBeVisible();
    await editor.retype('Server name', 'kept');
    expect(await editor.text()).toContain('name: kept');
    await editor.press('Try again');
    await expect(banner).toBeVisible();

    await page.unroute(pattern);
    await editor.press('Try again');
    await expect(editor.source).toContainText('name: kept');
    await editor.go('Changes');
    await expect(editor.main).toContainText('kept');
    await expect(banner).toHaveCount(0);
    expect(faults.splice(0).filter((fault) => !/503|HTTP status/.test(fault))).toEqual([]);
  });
}

for (const [folder, most] of Object.entries(MOST_BROTLI_BYTES)) {
  test(`the files in ${folder} have hashed names, and have not grown`, () => {
    const names = readdirSync(folder).filter((name) => !['extras', 'later', 'index.html'].includes(name));
    expect(names.filter((name) => !/-[0-9a-zA-Z]{8,}\./.test(name))).toEqual([]);
    const sizes = names.map((name) => brotliCompressSync(readFileSync(`${folder}/${name}`)).length);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(most);
  });
}
