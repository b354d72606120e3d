// Real files, from the folder that MCPFORM_CORPUS names.
import { readFileSync, readdirSync } from 'node:fs';
import { agent, expect, mcpform, test } from './support.js';

const corpus = process.env.MCPFORM_CORPUS;
test.skip(!corpus, 'needs MCPFORM_CORPUS');

test('each real agent copies back byte for byte, and has the problems that the CLI finds', async ({ editor }) => {
  test.slow();
  const names = readdirSync(`${corpus}/agents`);
  expect(names.length).toBeGreaterThan(50);
  for (const name of names) {
    const text = readFileSync(`${corpus}/agents/${name}`, 'utf8');
    await editor.open(text, name);
    expect(await editor.text(), name).toBe(text);
    const inPage = await editor.problems.locator('li').evaluateAll((items) =>
      items.map((item) => {
        const [sign, message, line] = item.querySelector('.jump').children;
        return `${item.dataset.rule} ${sign.ariaLabel} ${line.textContent} ${message.textContent}. ${item.querySelector('p').textContent}`.trim();
      }),
    );
    const { problems } = JSON.parse(mcpform(['check', '-', '--format', 'json'], { input: text }).stdout).files[0];
    const inTerminal = problems.map(
      ({ rule, severity, line, message }) => `${rule} ${severity} line ${line} ${message.replaceAll('`', '')}`,
    );
    expect(inPage.toSorted(), name).toEqual(inTerminal.toSorted());
    for (const screen of ['Agent', 'Built-in', 'Custom']) await editor.go(screen);
  }
});

test("get_issue goes stale between two of GitHub's lists", async ({ editor, page }) => {
  const list = (date) => readFileSync(`${corpus}/tools/github__github-mcp-server__tools-${date}.json`, 'utf8');
  await editor.open(
    agent(
      'https://api.githubcopilot.com/mcp/',
      '    default_config: { enabled: false }\n    configs: [{ name: get_issue, enabled: true }]\n',
    ),
  );
  await editor.go('docs');
  await page.getByText("Get the server's own list").click();
  await editor.submit('Tool list', list('2025-10'), 'Attach');
  await expect(page.getByRole('banner')).toContainText('Valid');
  await page.getByText('Replace the tool list').click();
  await editor.submit('Tool list', list('2026-08'), 'Attach');
  await expect(editor.problems).toContainText('docs has no tool named get_issue');
});
