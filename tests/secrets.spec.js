import { writeFile, mkdir } from 'node:fs/promises';
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { Editor, HEAD, KEY, URL_A, agent, credential, expect, test } from './support.js';

const onServer = (lines, url = URL_A) => agent(url).replace('tools:', `    ${lines}\ntools:`);

async function openLink({ page, site }, link) {
  const editor = new Editor(await page.context().newPage(), site);
  await editor.visit(new URL(link).hash);
  return editor;
}

test('prose comes back whole after a half-typed line and a reload', async ({ editor, page }) => {
  const text = `${HEAD}system: |\n  Authorization: only managers may approve refunds.\n  headers:\n    - see https://contoso@dev.azure.com/x?api_key=YOUR_API_KEY\n`;
  await editor.open(text);
  await editor.append('descr');
  await page.reload();
  expect(await editor.text()).toBe(`${text}descr`);
});

test('a draft says what it lacks, asks before it is left, and is whole once its file is opened again', async ({
  editor,
  page,
}) => {
  const text = onServer('apiKey: planted-1', `${URL_A}?api_key=planted-2`);
  const questions = [];
  page.on('dialog', (dialog) => (questions.push(dialog.type()), dialog.accept()));
  await editor.open(text);
  await editor.rename('Leaky');
  await expect(page.getByRole('banner')).toContainText('Draft kept, without 2 secrets');
  expect((await editor.stored('Leaky')) + (await editor.problems.innerText())).not.toContain('planted');
  await page.reload();
  expect(questions).toEqual(['beforeunload']);
  await expect(editor.main).toContainText('This copy lacks 2 secrets');
  await editor.press('Save');
  await expect(editor.notice).toContainText('where a secret was');
  await editor.open(text);
  await expect(editor.notice).toContainText('Put 2 secrets back');
  expect((await editor.downloaded(() => editor.press('Save'))).text).toBe(text.replace('Triage', 'Leaky'));
  await page.reload();
  expect(questions).toHaveLength(1);
});

test('Share shows what it leaves out before it copies, and says only what it did', async ({ editor, page }) => {
  const text = `${onServer('headers: { X-Region: eu-west, Authorization: planted }', `${URL_A}/${KEY}`)}metadata:\n  slack_token: x${KEY}\n`;
  await editor.open(text);
  await page.evaluate(() => navigator.clipboard.writeText('untouched'));
  await editor.press('Share');
  const dialog = page.getByRole('dialog', { name: 'Share a link' });
  await expect(dialog).toContainText(/Line 6.*Line 7.*Line 7.*Line 12/);
  expect(await dialog.innerText()).not.toMatch(/planted|eu-west|q7Zk/);
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('untouched');
  await editor.press('Not a secret: line 12');
  await expect(dialog).not.toContainText('slack_token');
  await dialog.getByRole('checkbox').nth(1).check();
  const link = await editor.copied('Copy link');
  await expect(editor.notice).toContainText('with 2 values left out');
  const marked = text.replace('  slack', '  # mcpform: ignore secret-in-file\n  slack');
  const expected = marked.replace(KEY, 'SECRET_REMOVED').replace('planted', 'SECRET_REMOVED');
  expect(await (await openLink(editor, link)).text()).toBe(expected);
});

test('a value that is said to be no secret stays in the draft', async ({ editor, page }) => {
  await editor.open(`${HEAD}system: |\n  Be brief.\n  The coupon token is ${KEY}.\n`);
  await editor.press('Not a secret', editor.problems);
  await page.reload();
  expect(await editor.text()).toContain(
    `# mcpform: ignore secret-in-file ending=${KEY.slice(-6)}\nsystem: |\n  Be brief.\n  The coupon token is ${KEY}.`,
  );
  expect(await editor.rules()).toEqual([]);
});

test('a preview value is kept unless it is or once was a secret', async ({ editor, page }) => {
  await editor.open(agent(`${URL_A}?project=\${PROJECT_KEY}&api_key=\${FOO}`));
  await editor.field('PROJECT_KEY').fill('ENG');
  await editor.field('FOO').fill('planted');
  await page.getByText('Repeat this check').click();
  expect(await editor.copied('Copy the check command')).toMatch(/--var FOO="\$\{FOO:\?\}".*--var PROJECT_KEY=ENG/s);
  await expect(editor.main).toContainText('Set FOO in the shell first');
  await editor.go('docs');
  await editor.field('Server URL').fill('https://changed.example.com/${PROJECT_KEY}/${FOO}');
  expect(await editor.stored('changed.example.com')).not.toContain('planted');
  await page.reload();
  await editor.go('Overview');
  await expect(editor.field('PROJECT_KEY')).toHaveValue('ENG');
  await expect(editor.main).toContainText('This was a secret, so the draft did not keep it');
});

test('a credential with a key in its URL matches after a reload and in CI', async ({ editor, page }, { outputDir }) => {
  const url = `${URL_A}?exaApiKey=${KEY}`;
  await editor.open(agent(url));
  await editor.addCredentials(credential('https://other.example.com'));
  await editor.go('docs');
  await editor.press('New credential…');
  expect(await editor.copied('Copy the credential command')).toContain('exaApiKey=${DOCS_URL_KEY:?}"');
  await editor.addCredentials(credential(url));
  await page.reload();
  await editor.go('docs');
  await expect(editor.main).toContainText('✓ Matches');
  await editor.go('Overview');
  await page.getByText('Repeat this check').click();
  const command = await editor.copied('Copy the check command');
  const vault = await editor.downloaded(() => editor.press('vault-vlt-team.json'));
  expect(command + vault.text + (await editor.stored('exaApiKey'))).not.toContain(KEY);
  await mkdir(outputDir, { recursive: true });
  await writeFile(`${outputDir}/${vault.name}`, vault.text);
  await writeFile(`${outputDir}/triage.yaml`, agent(url));
  const shown = spawnSync('sh', ['-c', `${command.replace('check', 'show')} --format json`], {
    cwd: outputDir,
    encoding: 'utf8',
    env: { PATH: `${resolve('target/release')}:${process.env.PATH}` },
  });
  expect(JSON.parse(shown.stdout).servers[0].credential.verdict).toBe('match');
  expect(shown.stdout + shown.stderr).not.toContain(KEY);
});

test("a client's config with a syntax error is not opened as an agent", async ({ editor }) => {
  await editor.open(HEAD);
  const config = JSON.stringify({ mcpServers: { db: { command: 'npx', env: { DSN: 'planted' } } } }, null, 2);
  await editor.choose('claude_desktop_config.json', config.slice(0, -1));
  await expect(editor.main).toContainText(/That config cannot be read: line \d+ is not valid JSON/);
  await expect(editor.switcher).toContainText('triage.yaml');
  expect(await editor.stored('triage.yaml')).not.toContain('planted');
});
