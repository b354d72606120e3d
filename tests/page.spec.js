import { agent, credential, expect, test, violations } from './support.js';

const SCREENS = [
  '',
  'agent',
  'server/1',
  'toolset/3',
  'add',
  'import',
  'built-in',
  'custom',
  'vaults',
  'environment',
  'changes',
  'errors',
  'export',
];

/** Puts `word` into every string that a user can supply, and then looks at every screen. */
async function tour(editor, word, look) {
  const { page } = editor;
  const url = `https://mcp.example.com/${word}`;
  const definition = {
    name: word,
    model: word,
    system: word,
    metadata: { [word]: word },
    [word]: 1,
    mcp_servers: [
      { type: 'url', name: word, url },
      { type: 'url', name: 'other', url: `\${${word}}` },
    ],
    tools: [
      {
        type: 'mcp_toolset',
        mcp_server_name: word,
        configs: [{ name: `${word}s`, permission_policy: { type: 'always_allow' } }],
      },
      { type: 'agent_toolset_20260401' },
      { type: 'mcp_toolset', mcp_server_name: `no ${word}` },
      { type: 'custom', name: word, description: word, input_schema: { type: 'object' } },
    ],
  };
  await editor.open(JSON.stringify(definition, null, 2), `${word}.json`);
  await editor.addCredentials(credential(`${url}2`, { vault: word, name: word }));
  const steps = {
    'server/1': () =>
      editor
        .submit('Tool list', JSON.stringify({ tools: [{ name: word, description: word }] }), 'Attach')
        .then(() => editor.press(/^Reads run, writes ask/)),
    import: () =>
      editor.submit(
        "The other program's config",
        JSON.stringify({
          mcpServers: { [word]: { url: `${url}3`, headers: { [word]: '' } }, [`${word}2`]: { command: word } },
        }),
        'Preview',
      ),
    environment: () =>
      editor
        .level('Networking', 'Limited')
        .click()
        .then(() => editor.field('Allowed hosts').fill(word)),
    changes: () =>
      page
        .getByText('Compare with another version')
        .click()
        .then(() => editor.submit('The version before', agent(), 'Compare')),
    errors: () =>
      editor.submit(
        'Events',
        JSON.stringify({ type: 'mcp_connection_failed_error', mcp_server_name: word, message: word }),
        'Explain',
      ),
    '': () => editor.press('New credential…'),
  };
  for (const screen of SCREENS) {
    await page.evaluate(
      (name) =>
        new Promise(
          (done) => (
            addEventListener('hashchange', () => requestAnimationFrame(done), { once: true }),
            (location.hash = `#/${name}`)
          ),
        ),
      screen,
    );
    await steps[screen]?.();
    await look(screen);
  }
  await editor.switcher.click();
  await expect(page.getByRole('dialog')).toBeVisible();
  await look('files');
}

for (const colorScheme of ['light', 'dark']) {
  test(`axe finds no violation on any screen: ${colorScheme}`, async ({ editor, page }) => {
    await page.emulateMedia({ colorScheme });
    const found = [];
    await tour(editor, 'docs', async (screen) => {
      found.push(...(await violations(page)).map((violation) => `${screen}: ${violation}`));
    });
    expect(found).toEqual([]);
  });
}

test('markup in any string stays text, and at 360 px no screen scrolls sideways', async ({ editor, page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  const word = '<img src=x onerror=alert(1)><i>`&amp;';
  await tour(editor, word, async (screen) => {
    await expect(page.locator('body img[src], body i')).toHaveCount(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), screen).toBeLessThanOrEqual(360);
  });
  await expect(page.getByRole('dialog')).toContainText(word);
});

test('the keyboard alone adds a server, and back and forward move between screens', async ({ editor, page }) => {
  const tabTo = async (target) => {
    for (let n = 0; n < 60 && !(await target.evaluate((element) => element === document.activeElement)); n++)
      await page.keyboard.press('Tab');
    await expect(target).toBeFocused();
  };
  const heading = page.getByRole('heading', { level: 1 });
  await tabTo(page.getByRole('link', { name: 'Add server' }));
  await page.keyboard.press('Enter');
  await expect(editor.field('Server name')).toBeFocused();
  await page.keyboard.type('wiki');
  await page.keyboard.press('Tab');
  await page.keyboard.type('https://wiki.example.com\n');
  await expect(heading).toBeFocused();
  await tabTo(editor.level('Default', 'Ask'));
  await page.keyboard.press('ArrowLeft');
  await expect(editor.source).toContainText('enabled: false');
  await expect(editor.level('Default', 'Off')).toBeFocused();
  await tabTo(editor.problems);
  await page.goBack();
  await expect(heading).toHaveText('Add a server');
  await page.goForward();
  await expect(heading).toHaveText('wiki');
});

test('the policy blocks other origins', async ({ editor, page }) => {
  const blocked = await page.evaluate(
    () =>
      new Promise((done) => {
        addEventListener('securitypolicyviolation', (event) => done(event.violatedDirective));
        fetch(location.href.replace('127.0.0.1', 'localhost')).catch(() => {});
      }),
  );
  expect(blocked).toBe('connect-src');
  await expect.poll(() => editor.faults.join()).toContain('Fetch API');
  editor.faults.length = 0;
});

test('a browser without WebAssembly gets a sentence', async ({ page, site }) => {
  await page.addInitScript(() => delete window.WebAssembly);
  await page.goto(site);
  await expect(page.locator('body')).toHaveText(/needs WebAssembly, which this browser lacks/);
});
