import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parse } from 'yaml';
import { URL_A, agent, credential, expect, mcpform, test } from './support.js';

/** Runs a command from the page, with an `ant` that prints its input. */
const shell = (command, env, cwd) =>
  spawnSync('bash', ['-c', `ant() { cat; }\n${command}`], { env: { ...process.env, ...env }, cwd, encoding: 'utf8' });

test('a URL shows its normalized form, and its verdict as it is typed', async ({ editor }) => {
  await editor.open(agent('HTTPS://MCP.example.com:443/mcp/'));
  await expect(editor.main).toContainText('Not checked');
  await editor.go('Vaults');
  await expect(editor.main).toContainText('ant beta:vaults:credentials list');
  await editor.press('Add an empty vault');
  await editor.submit('Credential URL', URL_A, 'Add');
  await editor.go('docs');
  await expect(editor.main.locator('mark')).toHaveText(['https', 'mcp']);
  await expect(editor.main.locator('del')).toHaveText([':443', '/']);
  await expect(editor.main).toContainText('✓ Matches');
  await editor.retype('Server URL', `${URL_A}?team=1`);
  await expect(editor.main).toContainText('Cannot tell');
  await editor.retype('Server URL', 'https://mcp.example.com/v2');
  await expect(editor.main).toContainText('will connect without authentication');
  await expect(editor.main.locator('mark')).toHaveText(['v2', 'mcp']);
  await editor.press("Use the credential's URL", editor.main);
  expect(await editor.text()).toBe(agent());
});

test('the first vault wins, and the session commands keep the order', async ({ editor, page }) => {
  await editor.open(agent());
  await editor.addCredentials(
    credential(URL_A, { name: 'Bot' }),
    credential(URL_A, { vault: 'vlt_own', name: 'Mine' }),
  );
  await expect(editor.main).toContainText('shadowed by an earlier vault');
  await editor.press('Move up vault 2');
  await editor.go('docs');
  await expect(editor.main).toContainText(/Mine.*A later match in vault vlt_team is not used/);
  await editor.go('Overview');
  await page.getByText('Start a session with these vaults').click();
  expect(await editor.copied('Copy the session call')).toMatch(/--vault-id vlt_own \\\n {2}--vault-id vlt_team$/);
  await editor.level('Language', 'Python').click();
  expect(await editor.copied('Copy the session call')).toContain('vault_ids=["vlt_own", "vlt_team"]');
});

test('the failures that users report are diagnosed', async ({ editor }) => {
  await editor.open(agent());
  await editor.addCredentials('╭────╮\n│ id │');
  await expect(editor.main).toContainText('list again with --format jsonl');
  await editor.addCredentials(credential('https://eu.example.com/mcp'));
  await expect(editor.problems).toContainText('differs in its subdomain');
  await expect(editor.problems).toContainText('No server uses the credential');
  const expired = credential(URL_A, { type: 'mcp_oauth', expires_at: '2020-01-01T00:00:00Z' });
  await editor.addCredentials(expired, credential(URL_A));
  await expect(editor.main).toContainText('fails with a 409');
  await editor.addCredentials(expired);
  await editor.press('That is the whole vault');
  await expect(editor.problems).toContainText('has expired');
  await expect(editor.main).not.toContainText(/409|eu.example.com/);
  await editor.go('Environment');
  await editor.level('Networking', 'Limited').click();
  await expect(editor.main).toContainText(/✕ Blocked.*Admit mcp.example.com/);
  await editor.retype('Allowed hosts', 'a.com\n*.example.com');
  await expect(editor.main).toContainText('✓ Allowed');
  await editor.open(agent('https://mcp.sentry.dev/sse'), 'retired.yaml');
  await expect(editor.problems).toContainText('Sentry has removed this endpoint');
});

test('the command for a new credential keeps the URL as text, and reads the secret from the environment', async ({
  editor,
  page,
}) => {
  const url = 'https://a.example.com/$(id)`id`\\$HOME/"x\'';
  await editor.open(agent(JSON.stringify(url)));
  await editor.addCredentials(credential(URL_A));
  await editor.go('Overview');
  await editor.press('New credential…');
  const secret = 'a"b\'c: #$d\\';
  const bearer = await editor.copied('Copy the credential command');
  expect(parse(shell(bearer, { DOCS_TOKEN: secret }).stdout).auth).toEqual({
    type: 'static_bearer',
    mcp_server_url: url,
    token: secret,
  });
  expect(shell(bearer).stdout).toBe('');
  await editor.level('Kind of credential', 'OAuth with refresh').click();
  const names = ['ACCESS_TOKEN', 'EXPIRES_AT', 'REFRESH_TOKEN', 'TOKEN_ENDPOINT', 'CLIENT_ID'];
  const oauth = shell(
    await editor.copied('Copy the credential command'),
    Object.fromEntries(names.map((name) => [`DOCS_${name}`, '007'])),
  );
  expect(parse(oauth.stdout).auth.refresh).toEqual({
    refresh_token: '007',
    token_endpoint: '007',
    client_id: '007',
    token_endpoint_auth: { type: 'none' },
  });
  await expect(page.locator('input[type=password]')).toHaveCount(0);
});

test('a public server is marked in the file, or in the context where there are no comments', async ({ editor }) => {
  await editor.addCredentials('https://other.example.org');
  await editor.open(agent());
  await editor.press('Mark as public', editor.main);
  expect(await editor.text()).toContain('    # mcpform: ignore no-credential\n    url:');
  await editor.go('docs');
  await editor.press('It needs a credential');
  expect(await editor.text()).toBe(agent());
  await editor.open(JSON.stringify(parse(agent())), 'agent.json');
  await editor.press('Mark as public', editor.main);
  await editor.page.getByText('Repeat this check').click();
  await expect(editor.main).toContainText('--public docs');
});

test('the command on the page repeats its check', async ({ editor, page }, { outputDir }) => {
  const text = agent('${DOCS_URL}', '    configs: [{ name: serch, enabled: false }]\n');
  await editor.open(text, "it's.yaml");
  await editor.field('DOCS_URL').pressSequentially(URL_A);
  await editor.addCredentials(credential(URL_A, { type: 'mcp_oauth', expires_at: '2020-01-01T00:00:00Z' }));
  await editor.attachTools('docs', 'search');
  await editor.go('Environment');
  await page.getByText('Read it from a file').click();
  await editor.submit(
    'Environment',
    'name: E\nconfig: { type: cloud, networking: { type: limited } }',
    'Use this environment',
  );
  await editor.field('Nobody is there to approve tool calls').check();
  await editor.go('Overview');
  await page.getByText('Repeat this check').click();
  mkdirSync(outputDir, { recursive: true });
  writeFileSync(`${outputDir}/it's.yaml`, await editor.text());
  for (const name of ['vault-vlt-team.json', 'environment.yaml', 'tools-docs.json'])
    writeFileSync(`${outputDir}/${name}`, (await editor.downloaded(() => editor.press(name))).text);
  const run = shell(
    `${await editor.copied('Copy the check command')} --format json`,
    { PATH: `${resolve('target/release')}:${process.env.PATH}` },
    outputDir,
  );
  const inTerminal = JSON.parse(run.stdout)
    .files[0].problems.map(({ rule }) => rule)
    .filter((rule) => rule !== 'file-kind');
  const inPage = await editor.rules();
  expect(inPage.toSorted()).toEqual([
    'blocked-server',
    'expired-credential',
    'placeholder',
    'unknown-tool',
    'waits-for-approval',
  ]);
  expect(inTerminal.toSorted()).toEqual(inPage.toSorted());
  expect(await editor.text()).toBe(text);
});

test('a deployment is followed, and a tool that asks is a warning there', async ({ editor }) => {
  await editor.switcher.click();
  await editor.press('A scheduled agent');
  await expect(editor.main).toContainText(/Checked as deployment.md runs it.*✓ Allowed/);
  await editor.go('github');
  await editor.level('list_issues', 'Ask').click();
  await expect(editor.problems).toContainText('▲Calls to github can wait for approval');
});

test('an agent is checked under each of its deployments, as in the CLI', async ({ editor }, { outputDir }) => {
  const deployment = (environment) =>
    `name: D\nagent: ./agent.yaml\nenvironment_id: ./environment.${environment}.yaml\ninitial_events: [{ type: user.message, content: [] }]\n`;
  const environment = (type) => `name: E\nconfig: { type: cloud, networking: { type: ${type} } }\n`;
  await editor.openFolder(outputDir, {
    'agent.yaml': agent(),
    'deployment.a.yaml': deployment('open'),
    'deployment.b.yaml': deployment('locked'),
    'environment.open.yaml': environment('unrestricted'),
    'environment.locked.yaml': environment('limited'),
  });
  await editor.enter();
  await expect(editor.problems).toContainText(/does not admit docs.*as run by .*deployment.b.yaml/);
  const inPage = await editor.rules();
  const [{ problems }] = JSON.parse(mcpform(['check', outputDir, '--format', 'json']).stdout).files;
  expect(inPage).toEqual(['blocked-server', 'waits-for-approval']);
  expect(problems.map(({ rule }) => rule)).toEqual(inPage);
});

test('a session error is set against the verdicts', async ({ editor }) => {
  await editor.open(agent());
  await editor.addCredentials('https://mcp.example.com/sse');
  await editor.go('Session errors');
  const error = {
    type: 'mcp_authentication_failed_error',
    mcp_server_name: 'docs',
    message: 'no credential is stored for this server URL',
    retry_status: { type: 'exhausted' },
  };
  await editor.submit('Events', JSON.stringify({ type: 'session.error', error }), 'Explain');
  await expect(editor.main).toContainText(
    /docs refused to authenticate.*That fits.*differs in its path.*this turn is over.*from idle to running/,
  );
  await expect(editor.main.locator('pre')).toHaveText(
    'ant beta:vaults:credentials mcp-oauth-validate --vault-id "$VAULT_ID" --credential-id "$CREDENTIAL_ID"',
  );
  const call = { type: 'agent.mcp_tool_use', id: 'e1', name: 'erase', mcp_server_name: 'docs' };
  const idle = { type: 'session.status_idle', stop_reason: { type: 'requires_action', event_ids: ['e1'] } };
  await editor.submit('Events', `${JSON.stringify(call)}\n${JSON.stringify(idle)}\n{"cut`, 'Explain');
  await expect(editor.main).toContainText(/erase asks, since it has no policy.*see .*\d.*1 piece of broken JSON/);
  await editor.main.getByRole('link', { name: 'Go to this server' }).click();
  await expect(editor.main).toContainText('output over 100,000 characters');
});

test('a token in a pasted payload reaches no storage, link, export or message', async ({ editor, page }) => {
  const token = 'planted-4f9c2';
  await editor.open(agent());
  await editor.addCredentials(JSON.stringify({ auth: { type: 'static_bearer', mcp_server_url: URL_A, token } }));
  await expect(editor.notice).toContainText('secrets were dropped');
  await editor.choose(
    'credential.yaml',
    `auth:\n  type: static_bearer\n  mcp_server_url: https://b.example.com\n  token: ${token}\n`,
  );
  await expect(editor.main).toContainText('b.example.com');
  const seen = [
    await editor.stored('b.example.com'),
    await page.content(),
    await editor.field('Credentials').inputValue(),
    await editor.copied('Share'),
  ];
  await editor.go('Overview');
  await page.getByText('Repeat this check').click();
  seen.push((await editor.downloaded(() => editor.press('vault-vault.json'))).text);
  await editor.press('Export…');
  for (const form of ['YAML', 'JSON', 'curl']) {
    await editor.level('Form', form).click();
    seen.push(await editor.copied(`Copy as ${form}`));
  }
  expect(seen.join()).not.toContain(token);
});

test('with no environment file, the page gives the block to copy', async ({ editor, page }) => {
  await editor.open(agent());
  await expect(editor.main).toContainText('Networking is not checked, since no environment is given');
  await editor.go('Environment');
  await page.getByText('Read it from a file').click();
  await editor.submit('Environment', agent(), 'Use this environment');
  await expect(editor.main).toContainText('it is no environment');
  await editor.submit('Environment', 'networking:\n  type: limited\n', 'Use this environment');
  await editor.retype('Allowed hosts', '- "*.b.com"');
  await editor.press('Admit mcp.example.com in the block to copy');
  expect(parse(await editor.copied('Copy the networking block')).networking.allowed_hosts).toEqual([
    '*.b.com',
    'mcp.example.com',
  ]);
});

test('a vault that is listed empty can be marked archived, and no session names it', async ({ editor, page }) => {
  await editor.open(agent());
  await editor.addCredentials(credential(`${URL_A}/`));
  await editor.go('docs');
  await expect(editor.main).toContainText(/Its URL.*final slash/);
  await editor.addCredentials('');
  await editor.press('Yes, mark it archived');
  await editor.go('Overview');
  await expect(editor.main).toContainText('its credential is archived');
  await page.getByText('Start a session with these vaults').click();
  expect(await editor.copied('Copy the session call')).not.toContain('vlt_team');
});

test('a new credential goes to the vault that is chosen, and is offered with none', async ({ editor, page }) => {
  const command = () => editor.copied('Copy the credential command');
  await editor.open(agent());
  await editor.go('docs');
  await editor.press('New credential…');
  expect(await command()).toContain('--vault-id "$VAULT_ID"');
  await editor.addCredentials(
    credential('https://a.example.org'),
    credential('https://eu.example.com/mcp', { vault: 'vlt_own' }),
  );
  await editor.press('Move up vault 2');
  await expect(page.locator('.vault').first().getByLabel('Vault name')).toBeFocused();
  await editor.go('docs');
  await editor.press('New credential…');
  expect(await command()).toContain('--vault-id "$VAULT_ID"');
  await editor.field('In vault').selectOption('vlt_team');
  expect(await command()).toContain('--vault-id vlt_team');
});

test('an answer about events goes when the next ones cannot be read', async ({ editor }) => {
  await editor.go('Session errors');
  await editor.submit('Events', JSON.stringify({ stop_reason: { type: 'requires_action' } }), 'Explain');
  await expect(editor.main).toContainText('The session is waiting for an answer');
  await editor.submit('Events', '{"type": "agent.message"}', 'Explain');
  await expect(editor.main).toContainText('it holds no error');
  await expect(editor.main).not.toContainText('waiting for an answer');
});

test('a template in a URL has a field', async ({ editor }) => {
  await editor.open(agent('"{{ CRM_URL }}"'));
  await editor.field('CRM_URL').fill(URL_A);
  await expect(editor.main).toContainText('mcp.example.com/mcp');
});
