// The release build under a sub-path, and a page that fails its test on any console error or outside request.
import AxeBuilder from '@axe-core/playwright';
import { test as base, expect } from '@playwright/test';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { dirname, extname, resolve } from 'node:path';

export { expect };

const SUB_PATH = '/tools/mcpform/';
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.wasm': 'application/wasm' };

export const HEAD = 'name: Triage\nmodel: claude-opus-5\n';
/** Random letters and digits, which open nothing. */
export const KEY = 'q7Zk2VwX9bTn4RfJ8mLc3HdY6sGp';
export const URL_A = 'https://mcp.example.com/mcp';

export const agent = (url = URL_A, toolset = '') =>
  `${HEAD}mcp_servers:\n  - type: url\n    name: docs\n    url: ${url}\ntools:\n  - type: mcp_toolset\n    mcp_server_name: docs\n${toolset}`;

export const credential = (url, { vault = 'vlt_team', type = 'static_bearer', name, ...auth } = {}) =>
  JSON.stringify({
    id: `vcrd_${type}_${url.length}`,
    vault_id: vault,
    display_name: name,
    auth: { type, mcp_server_url: url, ...auth },
  });

export const mcpform = (args, options) =>
  spawnSync(resolve('target/release/mcpform'), args, { encoding: 'utf8', ...options });

/** An agent's text with another name. */
export const named = (text, name) => text.replace(/name: [^\r\n]*/, `name: ${name}`);

/** What axe finds wrong with the page's accessibility. */
export async function violations(page) {
  const found = await new AxeBuilder({ page }).analyze();
  return found.violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id} ${html.slice(0, 120)}`));
}

/** Serves on loopback, and returns the server with its address. */
export async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => (server.closeAllConnections(), server.close()),
  };
}

/** What a user does on the page. */
export class Editor {
  constructor(page, site) {
    Object.assign(this, { page, site });
    this.main = page.getByRole('main');
    this.problems = page.getByRole('region', { name: 'Problems' });
    this.notice = page.locator('.notices');
    this.source = page.getByRole('textbox', { name: 'Source' });
    this.switcher = page.locator('.switcher');
  }

  async visit(fragment = '') {
    await this.page.goto(this.site + fragment);
    await expect(this.source).toBeVisible();
  }

  choose(name, content) {
    return this.page
      .getByLabel('Open file')
      .setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(content) });
  }

  async open(text, name = 'triage.yaml') {
    await this.choose(name, text);
    await expect(this.switcher).toContainText(name);
  }

  /** Writes the files, by path, into a folder and opens it. */
  async openFolder(folder, files) {
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(`${folder}/${path}`), { recursive: true });
      await writeFile(`${folder}/${path}`, text);
    }
    await this.page.locator('#folder-input').setInputFiles(folder);
  }

  /** Leaves a folder's table for the file that the header names. */
  async enter() {
    await expect(this.page.getByRole('table', { name: 'Access' })).toBeVisible();
    await this.page.evaluate(() => (location.hash = '#/'));
    await expect(this.source).toBeVisible();
  }

  /** Goes to another of the open files. */
  async show(path) {
    await this.switcher.click();
    await this.press(path, this.page.getByRole('dialog'));
    await expect(this.switcher).toContainText(path);
  }

  async rename(name) {
    await this.go('Agent');
    await this.retype('Name', name);
  }

  /** The rule of each listed problem. */
  rules() {
    return this.problems.locator('li').evaluateAll((items) => items.map((item) => item.dataset.rule));
  }

  async go(name) {
    const link = this.page
      .getByRole('navigation')
      .getByRole('link', { name: new RegExp(`^(\\+ )?${name}`) })
      .first();
    await link.click();
    await expect(link).toHaveAttribute('aria-current', 'page');
  }

  field(name) {
    return this.page.getByLabel(name, { exact: true });
  }

  press(name, within = this.page) {
    return within.getByRole('button', { name, exact: true }).first().click();
  }

  level(group, level) {
    return this.page
      .getByRole('radiogroup', { name: group, exact: true })
      .getByRole('radio', { name: level, exact: true });
  }

  /** Replaces a field's value, key by key. */
  async retype(name, value) {
    await this.field(name).click();
    await this.page.keyboard.press('ControlOrMeta+a');
    await this.page.keyboard.type(value);
  }

  /** What a button copies. It is taken on its way to the clipboard, which may rewrite line ends. */
  async copied(button, within) {
    await this.page.evaluate(() => {
      window.copying = new Promise((done) => {
        navigator.clipboard.writeText = (text) =>
          Clipboard.prototype.writeText.call(navigator.clipboard, text).then(() => done(text));
      });
    });
    await this.press(button, within);
    return this.page.evaluate(() => window.copying);
  }

  text() {
    return this.copied('Copy source');
  }

  async downloaded(action) {
    const [download] = await Promise.all([this.page.waitForEvent('download'), action()]);
    return { name: download.suggestedFilename(), text: await readFile(await download.path(), 'utf8') };
  }

  async paste(text) {
    await this.page.evaluate((pasted) => Clipboard.prototype.writeText.call(navigator.clipboard, pasted), text);
    await this.page.keyboard.press('ControlOrMeta+v');
  }

  async submit(label, text, button) {
    await this.field(label).fill(text);
    await this.press(button, this.main);
  }

  /** Types at the end of the source. */
  async append(text) {
    await this.source.click();
    await this.page.keyboard.press('ControlOrMeta+End');
    await this.page.keyboard.type(text);
  }

  async addCredentials(...rows) {
    await this.go('Vaults');
    await this.submit('Credentials', rows.join('\n'), 'Add credentials');
  }

  async attachTools(server, list) {
    await this.go(server);
    await this.submit('Tool list', typeof list === 'string' ? list : JSON.stringify(list), 'Attach');
  }

  /** Waits until the draft holds `expected`, and returns all that is stored. */
  async stored(expected) {
    const all = () =>
      this.page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }, document.cookie]));
    await expect.poll(all).toContain(expected);
    return all();
  }
}

export const test = base.extend({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads the fixtures that are needed from this pattern.
    async ({}, use) => {
      const server = await listen(async (request, response) => {
        const file = request.url.startsWith(SUB_PATH) ? request.url.slice(SUB_PATH.length) || 'index.html' : '';
        const body = await readFile(`dist/${file}`).catch(() => null);
        response.writeHead(body ? 200 : 404, { 'content-type': TYPES[extname(file)] ?? 'text/plain' }).end(body);
      });
      await use(server.url + SUB_PATH);
      server.close();
    },
    { scope: 'worker' },
  ],
  faults: async ({ context, site }, use) => {
    const faults = [];
    context.on('console', (message) => ['error', 'warning'].includes(message.type()) && faults.push(message.text()));
    context.on('weberror', (error) => faults.push(String(error.error())));
    context.on(
      'request',
      (request) => request.url().replace('blob:', '').startsWith(new URL(site).origin) || faults.push(request.url()),
    );
    await use(faults);
    expect(faults).toEqual([]);
  },
  editor: async ({ page, site, faults }, use) => {
    const editor = Object.assign(new Editor(page, site), { faults });
    await editor.visit();
    await use(editor);
  },
});
