import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { parse } from 'yaml';
import { URL_A, agent, expect, listen, test } from './support.js';

/** The bytes that a real MCP server answers `tools/list` with. */
async function realReply() {
  const server = await listen(async (request, response) => {
    const mcp = new McpServer({ name: 'pages', version: '1.0.0' });
    const tools = {
      search: { readOnlyHint: true },
      append: { destructiveHint: false },
      erase: { destructiveHint: true },
      other: undefined,
    };
    for (const [name, annotations] of Object.entries(tools))
      mcp.registerTool(name, { description: `Will ${name} pages.`, annotations }, () => ({ content: [] }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await mcp.connect(transport);
    await transport.handleRequest(request, response);
  });
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const response = await fetch(server.url, {
    method: 'POST',
    headers,
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
  });
  return response.text().finally(server.close);
}

test("a real server's reply fills the table, and bulk actions preview their effect", async ({ editor, page }) => {
  const text = agent(URL_A, '    configs:\n      - { name: erace, enabled: false }\n');
  await editor.open(text);
  await editor.go('docs');
  await expect(editor.main).toContainText(`--token-env ${URL_A}=DOCS_TOKEN`);
  await editor.attachTools('docs', await realReply());
  await expect(page.locator('.tool:not(.shade) .pill')).toHaveText([
    '▲ not on this server',
    'read-only',
    'not destructive',
    '▲ destructive',
    'may be destructive',
  ]);
  await expect(editor.main).toContainText(/the server's own claims.*Will search pages/);
  await expect(editor.problems).toContainText('the real tool STAYS ON. Closest: erase');
  await editor.field('Show').selectOption('May be destructive');
  await expect(page.locator('.tool .about > code')).toHaveText(['erase', 'other']);

  const after = async (action, preview) => {
    await editor.press(action);
    await expect(editor.main).toContainText(preview);
    expect(await editor.text()).toBe(text);
    await editor.press('Apply');
    const { default_config, configs } = parse(await editor.text()).tools[0];
    await editor.press('Undo');
    return [default_config?.enabled, ...configs.slice(1).map(({ name, enabled }) => (enabled ? '+' : '-') + name)];
  };
  expect(await after(/^Read only/, '1 more read-only tool run unasked')).toEqual([false, '+search']);
  expect(await after('Turn destructive tools off', 'Off3 tools: erase, other and erace')).toEqual([
    undefined,
    '-erase',
    '-other',
  ]);
  expect(
    await after("Freeze today's tools as an allowlist", 'Also every other tool, and any that the server adds later'),
  ).toEqual([false, '+search', '+append', '+erase', '+other']);
});

test('2,000 tools come in as they are scrolled to or searched for', async ({ editor, page }) => {
  await editor.open(agent());
  await editor.attachTools('docs', {
    tools: Array.from({ length: 2000 }, (_, n) => ({ name: `tool_${n}` })),
    nextCursor: 'more',
  });
  await expect(editor.main).toContainText('This list is partial');
  const rows = page.locator('.tool:not(.shade)');
  await editor.main.evaluate((main) => main.scrollTo(0, 0));
  const atFirst = await rows.count();
  expect(atFirst).toBeLessThan(200);
  await rows.last().scrollIntoViewIfNeeded();
  await expect.poll(() => rows.count()).toBeGreaterThan(atFirst);
  await editor.field('Find or add a tool').fill('l_1999');
  await editor.level('tool_1999', 'Off').click();
  expect(parse(await editor.text()).tools[0].configs).toEqual([{ name: 'tool_1999', enabled: false }]);
});

test('an opened client config becomes a preview, and leaves no secret behind', async ({ editor, page }) => {
  const mcpServers = {
    docs: { url: 'https://b.example.com/mcp?api_key=planted-1', includeTools: ['search'], autoApprove: ['search'] },
    limited: { url: 'https://c.example.com', headers: { 'X-Read-Only': 'true', Authorization: 'Bearer planted-2' } },
    local: { command: 'npx', env: { KEY: 'planted-3' } },
  };
  await editor.open(agent());
  await editor.choose('.mcp.json', JSON.stringify({ mcpServers }));
  await expect(page.getByRole('checkbox', { name: /^docs-2/ })).toBeChecked();
  await expect(page.getByRole('checkbox', { name: /^limited.*would lose the header X-Read-Only/ })).not.toBeChecked();
  await expect(editor.main).toContainText(/These cannot come.*local.*it is a local command/);
  await editor.press('Add 1 server');
  expect(parse(await editor.text()).tools[1]).toEqual({
    type: 'mcp_toolset',
    mcp_server_name: 'docs-2',
    default_config: { enabled: false },
    configs: [{ name: 'search', enabled: true }],
  });
  expect((await editor.stored('docs-2')) + (await page.content())).not.toContain('planted');
  await editor.go('Add server');
  await page.getByRole('link', { name: /^Import/ }).click();
  await editor.submit("The other program's config", JSON.stringify({ mcpServers }), 'Preview');
  await expect(editor.main).toContainText('it is already there as docs-2');
});

test('Changes lists gains first, against the file as opened or another version', async ({ editor, page }) => {
  await editor.open(agent(URL_A, '    configs: [{ name: search }, { name: erase }]\n'));
  await editor.go('docs');
  await editor.level('erase', 'Off').click();
  await editor.level('search', 'Allow').click();
  await editor.go('Changes');
  await expect(editor.main).toContainText(/Gains.*search ask → allow.*Loses.*erase ask → off/);
  await page.getByText('Compare with another version').click();
  await editor.submit('The version before', JSON.stringify(parse(await editor.text())), 'Compare');
  await expect(editor.main).toContainText('No change');
});

test('a tool list outlives a rename, and passes to another URL only when asked', async ({ editor }) => {
  await editor.open(agent(URL_A, '    configs: [{ name: stale, enabled: false }]\n'));
  await editor.attachTools('docs', 'search');
  await editor.retype('Server name', 'wiki');
  await expect(editor.problems).toContainText('wiki has no tool named stale');
  await editor.retype('Server URL', 'https://other.example.com');
  await expect(editor.main).toContainText("See this server's real tools");
  await expect(editor.main).toContainText(`The list of 1 tool stays with ${URL_A}`);
  await editor.press('Use it for this URL too');
  await expect(editor.problems).toContainText('wiki has no tool named stale');
});

test('what cannot be read is never said to ask first', async ({ editor }) => {
  await editor.open(agent(URL_A, '    default_config: { permission_policy: always_allow }\n  - ./more.yaml\n'));
  await expect(editor.main).toContainText(/Runs without askingdocs.*\(cannot tell\).*Cannot tell in full/);
});

test('opening an allowlist says so, and the offer to undo goes with the next edit', async ({ editor }) => {
  await editor.open(agent(URL_A, '    default_config: { enabled: false }\n'));
  await editor.go('docs');
  await editor.press('Reset to Ask: the default');
  await expect(editor.notice).toContainText('was off, and is now at ask');
  await editor.retype('Server name', 'wiki');
  await expect(editor.notice).not.toContainText('Undo');
});
