// Times the page on a generated repository.
import { installProbe, timed } from './probe.js';
import { median, sampled } from './report.js';

/** @typedef {import('playwright-core').Page} Page */

/** @type {(page: Page, url: string, folder: string) => Promise<number>} */
async function openMs(page, url, folder) {
  await page.addInitScript(installProbe);
  await page.goto(url);
  await page.waitForSelector('dialog', { state: 'attached' });
  await page.getByLabel('Open folder').setInputFiles(folder);
  const shown = await page.waitForFunction(() => document.querySelector('.cell') && performance.now() - probe.start);
  return shown.jsonValue();
}

/** @type {(page: Page) => Promise<Record<string, number>>} */
async function featuresMs(page) {
  const row = {};
  const time = async (label, action) => (row[`Page: ${label}`] = await timed(page, action));
  const link = (name) => page.getByRole('navigation').getByRole('link', { name });
  const click = (role, name) => page.getByRole(role, { name, exact: true }).click();
  const keys = async () =>
    median(await sampled(9, (n) => timed(page, () => page.keyboard.press(n % 2 ? 'Backspace' : 'x'))));

  await time('switch stage', () => click('radio', 'prod'));
  await click('radio', 'All');
  await time('filter the table', () => click('radio', 'Writes unasked'));
  await click('radio', 'All access');
  await time('Problems', () => link(/^Problems/).click());
  await time('Ctrl+K', () => page.keyboard.press('Control+k'));
  await page.getByRole('combobox').first().waitFor();
  await time('a key in Ctrl+K', () => page.keyboard.press('7'));
  await page.keyboard.press('Escape');
  await time('show an agent', () => link(/^a0\b/).first().click());
  await link(/^Agent$/).click();
  await page.getByLabel('Name', { exact: true }).click();
  row['Page: a key in a form'] = await keys();
  await link(/^s0$/).last().click();
  await page.locator('.cm-line', { hasText: 'tool_3' }).getByText('tool_3').click();
  row['Page: a key in an include'] = await keys();
  await time('Changes', () => page.getByRole('link', { name: /^Changes/ }).click());
  await link(/^Access$/).click();
  await time('choose a cell', () => page.locator('.cell').first().click());
  await click('button', 'Move to a new URL…');
  await page.getByLabel('New URL', { exact: true }).fill('https://new.example.com/mc');
  await time('a key in a new URL', () => page.keyboard.press('p'));
  await time('move a fifth of the agents', () => click('button', 'Move it'));
  await click('button', 'Done');
  return row;
}

/** @type {(browser: import('playwright-core').Browser, url: string, folder: string) => Promise<Record<string, number>>} */
export async function pageMs(browser, url, folder) {
  let page;
  const opens = await sampled(3, async () => {
    await page?.close();
    page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    return openMs(page, url, folder);
  });
  return { 'Page: open, to the table': median(opens), ...(await featuresMs(page).finally(() => page.close())) };
}
