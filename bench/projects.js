// Times whole repositories through the CLI and the page.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { launch } from './browser.js';
import { openLink } from './link.js';
import { installProbe, timed } from './probe.js';
import { figure, median, printRatio, printTable, sampled, times } from './report.js';
import { SHARED, repository, toolset } from './repository.js';

const SIZES = [50, 500, 1_000, 5_000];
/** More would take the page minutes. */
const MOST_IN_PAGE = 1_000;
const binary = resolve('../target/release/mcpform');

/** @type {(count: number) => string} */
function generate(count) {
  const folder = resolve(`fixtures/project-${count}`);
  rmSync(folder, { recursive: true, force: true });
  const write = (path, text) => {
    mkdirSync(dirname(`${folder}/${path}`), { recursive: true });
    writeFileSync(`${folder}/${path}`, text);
  };
  Object.entries(repository(count)).forEach(([path, text]) => write(path, text));
  const commit =
    'git init -qb main && git add . && git -c user.name=bench -c user.email=bench@example.com commit -qm base';
  execFileSync('sh', ['-c', commit], { cwd: folder });
  write(SHARED, toolset(0, 11));
  return folder;
}

/** @type {(cwd: string, command: string) => number} */
function cliMs(cwd, command) {
  const sample = () => {
    const start = performance.now();
    const { status, stderr } = spawnSync(binary, command.split(' '), { cwd, maxBuffer: 1 << 28, encoding: 'utf8' });
    if (status !== 0) throw new Error(`${command} failed: ${stderr}`);
    return performance.now() - start;
  };
  return median(times(9, sample));
}

/** @type {<T>(folder: string, use: (page: import('playwright-core').Page, openMs: number) => Promise<T>) => Promise<T>} */
async function withOpened(folder, use) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  await page.addInitScript(installProbe);
  await page.goto(link.url);
  await page.waitForSelector('dialog', { state: 'attached' });
  await page.getByLabel('Open folder').setInputFiles(folder);
  const shown = await page.waitForFunction(() => document.querySelector('.cell') && performance.now() - probe.start);
  return use(page, await shown.jsonValue()).finally(() => page.close());
}

/** @type {(page: import('playwright-core').Page) => Promise<Record<string, number>>} */
async function pageMs(page) {
  const go = (name) => page.getByRole('navigation').getByRole('link', { name, exact: true }).first().click();
  const keys = async () =>
    median(await sampled(9, (n) => timed(page, () => page.keyboard.press(n % 2 ? 'Backspace' : 'x'))));
  const row = {};
  row['Page: switch stage'] = await timed(page, () => page.getByRole('radio', { name: 'prod' }).click());
  await page.getByRole('radio', { name: 'All', exact: true }).click();
  row['Page: Ctrl+K'] = await timed(page, () => page.keyboard.press('Control+k'));
  await page.getByRole('combobox').waitFor();
  await page.keyboard.press('Escape');
  await go('a0');
  await go('Agent');
  await page.getByLabel('Name', { exact: true }).click();
  row['Page: a key in a form'] = await keys();
  await page.getByRole('navigation').getByRole('link', { name: 's0', exact: true }).last().click();
  await page.locator('.cm-line', { hasText: 'tool_3' }).getByText('tool_3').click();
  row['Page: a key in an include'] = await keys();
  row['Page: Changes'] = await timed(page, () => page.getByRole('link', { name: /^Changes/ }).click());
  return row;
}

const link = await openLink('../dist');
const browser = await launch();
try {
  const columns = [];
  for (const count of SIZES) {
    const folder = generate(count);
    const column = Object.fromEntries(
      ['check', 'access', 'diff --base main'].map((command) => [`\`${command}\``, cliMs(folder, command)]),
    );
    if (count <= MOST_IN_PAGE) {
      column['Page: open, to the table'] = median(await sampled(3, () => withOpened(folder, async (_, ms) => ms)));
      Object.assign(column, await withOpened(folder, pageMs));
    }
    columns.push(column);
  }
  const [of500, of1000] = [500, 1_000].map((count) => columns[SIZES.indexOf(count)]);
  const peer = 'our `check`';
  printRatio('Opening 500 agents, to the table (ms)', of500['Page: open, to the table'], peer, of500['`check`'], 10);
  printRatio('`diff --base`, 1,000 agents (ms)', of1000['`diff --base main`'], peer, of1000['`check`'], 2.5);
  const cell = (value) => (value === undefined ? '' : figure(value));
  const rows = Object.keys(columns[0]).map((label) => [label, columns.map((column) => cell(column[label]))]);
  printTable(
    'Project (ms)',
    SIZES.map((count) => `${count.toLocaleString('en')} agents`),
    Object.fromEntries(rows),
  );
} finally {
  await browser.close();
  link.close();
}
