// Times whole repositories through the CLI, the language server and the page.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { launch } from './browser.js';
import { openLink } from './link.js';
import { serverMs } from './projects-lsp.js';
import { pageMs } from './projects-page.js';
import { figure, median, printRatio, printTable, times } from './report.js';
import { SHARED, repository, toolset } from './repository.js';

const SIZES = [50, 500, 1_000, 5_000];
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

const link = await openLink('../dist');
const browser = await launch();
try {
  const columns = [];
  for (const count of SIZES) {
    const folder = generate(count);
    const column = Object.fromEntries(
      ['check', 'access', 'diff --base main'].map((command) => [`\`${command}\``, cliMs(folder, command)]),
    );
    columns.push({ ...column, ...(await serverMs(binary, folder)), ...(await pageMs(browser, link.url, folder)) });
  }
  const [of500, of1000] = [500, 1_000].map((count) => columns[SIZES.indexOf(count)]);
  const peer = 'our `check`';
  printRatio('Opening 500 agents, to the table (ms)', of500['Page: open, to the table'], peer, of500['`check`'], 10);
  printRatio('`diff --base`, 1,000 agents (ms)', of1000['`diff --base main`'], peer, of1000['`check`'], 2.5);
  const rows = Object.keys(columns[0]).map((label) => [label, columns.map((column) => figure(column[label]))]);
  printTable(
    'Project (ms)',
    SIZES.map((count) => `${count.toLocaleString('en')} agents`),
    Object.fromEntries(rows),
  );
} finally {
  await browser.close();
  link.close();
}
