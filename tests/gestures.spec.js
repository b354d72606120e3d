// Every kind of control on every screen is clicked once, and then double-clicked from the same start.
import { HEAD, URL_A, credential, expect, test } from './support.js';

const entry = (name) => `      - { name: ${name}, enabled: false }\n`;
const custom = (name) => `  - { type: custom, name: ${name}, description: A tool., input_schema: { type: object } }\n`;
const AGENT = `${HEAD}metadata: { a: 1, b: 2 }
extra: 1
mcp_servers:
  - { type: url, name: docs, url: ${URL_A} }
  - { type: url, name: wiki, url: https://wiki.example.com/mcp, headers: { X-Region: eu } }
  - { type: url, name: spare, url: https://spare.example.com }
tools:
  - type: mcp_toolset
    mcp_server_name: docs
    default_config: { permission_policy: { type: always_ask } }
    configs:
${['stale_one', 'stale_two', 'tool_1', 'tool_2'].map(entry).join('')}  - { type: mcp_toolset, mcp_server_name: wiki }
  - { type: mcp_toolset, mcp_server_name: gone }
  - { type: agent_toolset_20260401, configs: [{ name: bash, enabled: false }, { name: edit, enabled: false }] }
${['one', 'two', 'three'].map(custom).join('')}`;

const CONTROLS = 'a, button, summary, label:has([type=radio], [type=checkbox])';
const CONFIG = JSON.stringify({ mcpServers: { a: { url: `${URL_A}/a` }, b: { url: `${URL_A}/b` } } });

async function makeTwoEdits(editor) {
  await editor.press('Add an entry');
  await editor.press('Remove entry 1');
}

/** A screen, the part of the page to try, and what to do there first. */
const SCENES = {
  header: ['agent', 'header', makeTwoEdits],
  problems: ['', '.problems'],
  overview: ['', 'main'],
  agent: ['agent', 'main'],
  server: ['server/1', 'main'],
  'a preview of a bulk action': [
    'server/1',
    'main .banner',
    (editor) => editor.press("Freeze today's tools as an allowlist"),
  ],
  'a filtered list': ['server/1', 'main .tool:not(.shade)', (editor) => editor.field('Show').selectOption('Off')],
  'a lone toolset': ['toolset/3', 'main'],
  add: [
    'add',
    'main form',
    async ({ page }) => {
      await page.locator('.catalogue button').first().click();
      await page.getByRole('button', { name: /^Read only/ }).waitFor();
    },
  ],
  import: ['import', 'main', (editor) => editor.submit("The other program's config", CONFIG, 'Preview')],
  'built-in': ['built-in', 'main'],
  custom: ['custom', 'main'],
  vaults: ['vaults', 'main'],
  environment: ['environment', 'main'],
  changes: ['changes', 'main'],
  errors: ['errors', 'main'],
  export: ['export', 'main'],
  files: ['', 'dialog[open]', (editor) => editor.switcher.click()],
  share: ['', 'dialog[open]', (editor) => editor.press('Share')],
  notice: ['vaults', '.notices', (editor) => editor.press('Remove vault 1')],
};

/** The files and the context, as the draft has them. */
const state = (page) =>
  page.evaluate(async () => {
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    dispatchEvent(new Event('pagehide'));
    const { files, context } = JSON.parse(localStorage[sessionStorage['mcpform.tab']]);
    return { files, context, screen: location.hash };
  });

/** The position of the first control of each kind. Those that differ only in a number or a name are of one kind. */
const kinds = (controls) =>
  controls.evaluateAll((all) => {
    const kind = (control) => {
      const words = control.cloneNode(true);
      words.querySelectorAll('code, small').forEach((name) => name.remove());
      return `${control.tagName} ${words.textContent.replace(/\d+/g, '')} ${control.closest('.shade') !== null}`;
    };
    const usable = [...all.entries()].filter(
      ([, control]) => control.checkVisibility() && !control.matches(':disabled, .skip'),
    );
    return [...new Map(usable.reverse().map(([index, control]) => [kind(control), index]))];
  });

for (const [name, [screen, part, prepare]] of Object.entries(SCENES)) {
  test(`a double click is one click: ${name}`, async ({ editor, page }) => {
    test.slow();
    await page.addInitScript(() => {
      window.showOpenFilePicker = window.showDirectoryPicker = () => Promise.reject(new DOMException('', 'AbortError'));
      const start = sessionStorage.start;
      if (start) Object.assign(localStorage, { [sessionStorage['mcpform.tab']]: start });
    });
    page.on('dialog', (dialog) => dialog.accept());
    await editor.open(AGENT);
    await editor.attachTools('docs', Array.from({ length: 8 }, (_, n) => `tool_${n}`).join('\n'));
    for (const vault of ['vlt_a', 'vlt_b', 'vlt_c'])
      await editor.addCredentials(credential(`${URL_A}/v2`, { vault }), credential(`${URL_A}/other`, { vault }));
    await state(page);
    await page.evaluate(() => (sessionStorage.start = localStorage[sessionStorage['mcpform.tab']]));
    const start = async () => {
      await page.evaluate((hash) => (location.hash = hash), `#/${screen}`);
      await page.reload();
      await expect(editor.source).toBeVisible();
      await prepare?.(editor);
      await expect(controls.first()).toBeAttached();
    };
    const controls = page.locator(part).locator(CONTROLS);
    await start();
    const found = await kinds(controls);
    expect(found.length).toBeGreaterThan(0);
    for (const [kind, index] of found) {
      const after = async (clickCount) => {
        await start();
        await controls.nth(index).click({ clickCount, delay: 20 });
        return state(page);
      };
      expect(await after(2), kind).toEqual(await after(1));
    }
  });
}

test('a double tap and a held Enter are one action each, and a double click still selects a word', async ({
  browser,
  site,
}) => {
  const page = await (await browser.newContext({ hasTouch: true })).newPage();
  await page.goto(`${site}#/agent`);
  const add = page.getByRole('button', { name: 'Add an entry' });
  const remove = page.getByRole('button', { name: /^Remove entry/ });
  for (let count = 1; count <= 4; count++) {
    await add.click();
    await expect(page.getByLabel('Key', { exact: true }).nth(count - 1)).toBeFocused();
  }
  const { x, y } = await remove.first().boundingBox();
  await page.touchscreen.tap(x + 9, y + 9);
  await page.touchscreen.tap(x + 9, y + 9);
  await expect(remove).toHaveCount(3);
  await remove.first().focus();
  for (let repeat = 0; repeat < 3; repeat++) await page.keyboard.down('Enter');
  await expect(remove).toHaveCount(2);
  await page.getByRole('heading', { level: 1 }).dblclick({ position: { x: 9, y: 9 } });
  expect(await page.evaluate(() => getSelection().toString().trim())).toBe('Agent');
});
