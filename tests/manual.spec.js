// The manual stays true: its walk runs, and its links lead somewhere.
import { expect, test } from '@playwright/test';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';

const read = (path) => readFileSync(path, 'utf8');
const blocks = (text, language) =>
  [...text.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, body]) => body);

test("the guide's walk runs as it is written", () => {
  const [cwd, walk] = [test.info().outputPath('acme'), read('docs/guide.md').split('\n## ')[1]];
  const env = { PATH: resolve('target/release') + delimiter + process.env.PATH };
  const run = (command) => spawnSync('sh', ['-c', command], { cwd, env, encoding: 'utf8' });
  cpSync('examples/acme', cwd, { recursive: true });
  rmSync(join(cwd, 'mcpform.toml'));
  run('git init -b main && git config user.name test && git config user.email test@example.com');
  expect(run('git add . && git commit -m start').status).toBe(0);

  const outputs = blocks(walk, 'sh')
    .flatMap((block) => block.trim().split('\n'))
    .map((command) => {
      const { status, stdout, stderr } = run(command);
      expect(status, `${command}\n${stdout}${stderr}`).toBe(command.endsWith('# exits with 1') ? 1 : 0);
      return stdout;
    });
  expect(outputs.at(-1)).toBe(blocks(walk, 'text')[0]);
});

test('every link between pages has its file and its heading', () => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const anchors = (page) => [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchorOf(heading));
  const pages = ['README.md', 'CHANGELOG.md', ...readdirSync('docs').map((name) => `docs/${name}`)];
  for (const page of pages.filter((name) => name.endsWith('.md'))) {
    for (const [link, path, anchor] of read(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      expect(existsSync(target), `${page}: ${link}`).toBe(true);
      if (anchor) expect(anchors(target), `${page}: ${link}`).toContain(anchor);
    }
  }
});
