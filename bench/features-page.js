// Times each feature through the page on each shape, then watches memory over 10,000 edits.
import { agents } from './agents.js';
import { launch } from './browser.js';
import { openLink } from './link.js';
import { installProbe, timed } from './probe.js';
import { printTable } from './report.js';
import { clientConfig, credentials, shapes, toolList } from './shapes.js';

/** @typedef {import('playwright-core').Page} Page */

const link = await openLink('../dist');
const browser = await launch();

/** @type {() => Promise<Page>} */
async function visit() {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  await page.addInitScript(installProbe);
  await page.goto(link.url);
  await page.waitForSelector('dialog', { state: 'attached' });
  return page;
}

/** @type {(page: Page, name: string, text: string) => Promise<void>} */
const open = (page, name, text) =>
  page.getByLabel('Open file').setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });

/** @type {(name: string, text: string) => Promise<Record<string, number>>} */
async function timeFeatures(name, text) {
  const page = await visit();
  const times = {};
  const time = async (label, action) => (times[label] = await timed(page, action));
  const go = (screen) => page.getByRole('navigation').getByRole('link', { name: screen }).first().click();
  const press = (button) => page.getByRole('button', { name: button, exact: true }).first().click();
  const fill = (label, value) =>
    page
      .getByLabel(label, { exact: true })
      .evaluate((box, typed) => box.dispatchEvent(new Event('input', { bubbles: !!(box.value = typed) })), value);

  await time('open', () => open(page, name, text));
  await go('server_0');
  await page.getByLabel('Server name').click();
  await page.keyboard.press('x');
  await time('rename, a key', () => page.keyboard.press('x'));
  await time('undo', () => page.keyboard.press('ControlOrMeta+z'));
  await time('toggle a tool', () => page.getByRole('radio', { name: 'Auto' }).nth(3).click());
  await fill('Tool list', toolList);
  await time('attach 2,000 tools', () => press('Attach'));
  await page.getByLabel('Find or add a tool').click();
  await time('filter them, a key', () => page.keyboard.press('7'));
  await page.keyboard.press('Backspace');
  await page.getByRole('radio', { name: 'Ask' }).first().click();
  await press(/^Read only/);
  // A toolset that cannot be read takes no bulk action.
  if (await page.getByRole('button', { name: 'Apply', exact: true }).isVisible())
    await time('bulk action', () => press('Apply'));
  await time('diff', () => go('Changes'));
  await time('export', () => press('Export…'));
  await go('server_1');
  await press('Remove');
  await open(page, 'mcp.json', clientConfig);
  await time('import', () => press('Add 1 server'));
  await go('Vaults');
  await fill('Credentials', credentials);
  await time('match 50 vaults of 20', () => press('Add credentials'));
  await go('server_0');
  await page.getByLabel('Server URL').click();
  await time('a key, with those vaults', () => page.keyboard.press('x'));
  await page.close();
  return times;
}

/** @type {() => Promise<string>} */
async function memoryOverEdits() {
  const page = await visit();
  const session = await page.context().newCDPSession(page);
  await open(page, 'agent.yaml', agents.typical);
  await page.getByRole('navigation').getByRole('link', { name: 'server_0' }).click();
  const readings = [];
  for (let round = 1; round <= 1_000; round++) {
    // Five keys in a field and five in the source, so that each round makes new steps in the history.
    await page.getByLabel('Server URL').focus();
    await page.keyboard.press('Home');
    for (const key of ['x', 'Backspace', 'x', 'Backspace', round % 2 ? 'x' : 'Delete']) await page.keyboard.press(key);
    await page.getByRole('textbox', { name: 'Source' }).focus();
    await page.keyboard.press('End');
    for (const key of ['1', 'Backspace', '1', 'Backspace', round % 2 ? '1' : 'Backspace'])
      await page.keyboard.press(key);
    if (![200, 600, 1_000].includes(round)) continue;
    await session.send('HeapProfiler.collectGarbage');
    const { usedSize } = await session.send('Runtime.getHeapUsage');
    const wasm = await page.evaluate(() => window.wasmMemory.buffer.byteLength);
    readings.push(`${((usedSize + wasm) / 1e6).toFixed(1)} MB after ${(round * 10).toLocaleString('en')}`);
  }
  return readings.join(', ');
}

try {
  const columns = [];
  for (const [, name, text] of shapes) columns.push(await timeFeatures(name, text));
  printTable(
    'Page (ms)',
    shapes.map(([label]) => label),
    Object.fromEntries(
      Object.keys(columns[0]).map((label) => [label, columns.map((times) => times[label] ?? 'refused')]),
    ),
  );
  console.log(`\nJavaScript heap and WebAssembly memory together: ${await memoryOverEdits()} edits.`);
} finally {
  await browser.close();
  link.close();
}
