import { parse } from 'yaml';
import { HEAD, URL_A, agent, expect, test } from './support.js';

test('a problem shows at the field, in the navigation, in the source and in the list', async ({ editor, page }) => {
  await editor.open(agent());
  await editor.go('docs');
  await editor.retype('Server URL', 'mcp.example.com');
  await expect(editor.field('Server URL')).toHaveAttribute('aria-invalid', 'true');
  await expect(editor.field('Server URL')).toHaveAccessibleDescription(/does not start with https/);
  await expect(page.getByRole('navigation').getByRole('link', { name: 'docs error' })).toBeVisible();
  await expect(page.locator('.cm-lintRange-error')).toHaveText('mcp.example.com');
  await editor.problems.getByRole('button', { name: /does not start with/ }).click();
  await page.keyboard.type('${DOCS_URL}');
  expect(await editor.text()).toBe(agent('${DOCS_URL}'));
  await expect(editor.field('Server URL')).toHaveAttribute('aria-invalid', 'false');
});

test('a dangling toolset and an unreferenced server are each mended in one click', async ({ editor }) => {
  await editor.open(agent().replace('mcp_server_name: docs', 'mcp_server_name: dosc'));
  await editor.go('dosc');
  await editor.press('Change to docs, which lets its tools run after asking', editor.problems);
  expect(await editor.text()).toBe(agent());
  await editor.open(agent().split('tools:')[0], 'lonely.yaml');
  await expect(editor.problems.locator('li .row button')).toHaveText([
    'Add a toolset that is off',
    'Remove the server',
    'Add a toolset that asks',
  ]);
  await editor.press('Add a toolset that is off', editor.problems);
  expect(await editor.text()).toBe(agent(URL_A, '    default_config:\n      enabled: false\n'));
});

test('a key is skipped, a warning ignored, and safe fixes applied together', async ({ editor, page }) => {
  const text = `\ufeff${agent('http://mcp.example.com', '    default_config: { enabled: yes }\n')}output_schema: {}\n`;
  await editor.open(text);
  await editor.press('My deploy step rewrites it');
  await editor.press('Apply 2 safe fixes, which grant the access that the text asks for');
  await editor.press('Ignore here');
  await expect(page.getByRole('banner')).toContainText('Valid');
  expect(await editor.text()).toBe(
    text.slice(1).replace('yes', 'true').replace('    url', '    # mcpform: ignore unsafe-url\n    url'),
  );
  await editor.press('Check it again: output_schema');
  await expect(editor.problems).toContainText('no top-level key output_schema');
  await editor.press('Undo');
  await editor.press('Undo');
  expect(await editor.text()).toBe(text);
});

test('the source completes, explains and fixes in place', async ({ editor, page }) => {
  const complete = async (typed, option) => {
    await page.keyboard.type(typed);
    await page.getByRole('option', { name: option }).click();
  };
  await editor.open(`${agent().split('tools:')[0]}tools:\n  - `);
  await editor.source.click();
  await page.keyboard.press('ControlOrMeta+End');
  await complete('ty', 'type');
  await complete('m', 'mcp_toolset');
  await page.keyboard.press('Enter');
  await complete('mcp_s', 'mcp_server_name');
  await complete('d', 'docs');
  expect(parse(await editor.text())).toEqual(parse(agent()));
  await page.locator('.cm-key', { hasText: 'mcp_servers' }).hover();
  await expect(page.locator('.cm-tooltip')).toContainText('Each needs one mcp_toolset');

  await editor.open(`${HEAD}descripton: x\n`, 'typo.yaml');
  await page.locator('.cm-lintRange').hover();
  await page.locator('.cm-tooltip').getByText('Rename to description').click();
  expect(await editor.text()).toBe(`${HEAD}description: x\n`);
});

test('the broken example is mended with its fixes alone', async ({ editor, page }) => {
  await editor.switcher.click();
  await editor.press('A broken one to mend');
  for (const fix of [
    'Apply 2 safe fixes',
    'Add https://',
    'Change to linear, which lets its tools run after asking',
    'Use the successor',
  ])
    await editor.press(fix, editor.problems);
  await expect(page.getByRole('banner')).toContainText('Valid');
});

test("a problem's button keeps the focus and its own place while an earlier one is mended", async ({ editor }) => {
  await editor.open(agent(URL_A, '    configs:\n      - { name: a, enabled: no }\n      - { name: b, enabled: no }\n'));
  const fixes = editor.problems.getByRole('button', { name: 'Write false' });
  await fixes.last().click();
  expect(await editor.text()).toMatch(/a, enabled: no.*b, enabled: false/s);

  await editor.open(`${HEAD}descripton: x\nsytem: y\n`, 'typos.yaml');
  const later = editor.problems.getByRole('button', { name: 'Rename to system' });
  await later.focus();
  await editor.problems.getByRole('button', { name: 'Rename to description' }).dispatchEvent('click');
  await expect(editor.problems).not.toContainText('descripton');
  await expect(later).toBeFocused();
  await later.press('Enter');
  expect(await editor.text()).toBe(`${HEAD}description: x\nsystem: y\n`);
});
