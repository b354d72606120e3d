// Projects in folders of their own, and servers on loopback that end with their test.
import { test as base, expect } from '@playwright/test';
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { HEAD, listen } from '../support.js';

export { expect };

export const MCPFORM = resolve('target/release/mcpform');
export const BROWSER = `'${process.execPath}' '${resolve('tests/sync/browser.js')}'`;
/** It looks like no well-known token, so only knowing it can keep it out of a message. */
export const TOKEN = 'plain-test-token';

export const tool = (name, more = {}) => ({ name, inputSchema: { type: 'object' }, ...more });

/** An agent with a server for each name in `urls`. */
export function agentWith(urls, toolset = '') {
  const entries = Object.entries(urls);
  const servers = entries.map(([name, url]) => `  - type: url\n    name: ${name}\n    url: ${url}\n`);
  const toolsets = entries.map(([name]) => `  - type: mcp_toolset\n    mcp_server_name: ${name}\n${toolset}`);
  return `${HEAD}mcp_servers:\n${servers.join('')}tools:\n${toolsets.join('')}`;
}

export function send(response, status, body, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export const withToken = ({ requests }) => requests.filter(({ headers }) => headers.authorization);
export const urlsOf = (requests) => [...new Set(requests.map(({ url }) => url))];
export const redirect = (response, location) => send(response, 307, {}, { location });

/** How a server of the era with a handshake answers. `page` gives the result of `tools/list`. */
export function replyTo({ id, method, params }, page) {
  const serverInfo = { name: 'mock', version: '1' };
  if (method === 'initialize')
    return { jsonrpc: '2.0', id, result: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo } };
  if (method === 'tools/list') return { jsonrpc: '2.0', id, result: page(params?.cursor) };
  return { jsonrpc: '2.0', id, error: { code: -32601, message: 'Method not found' } };
}

export const paging =
  (page) =>
  ({ message }, response) =>
    message?.id === undefined ? response.writeHead(202).end() : send(response, 200, replyTo(message, page));

export const listing = (tools) => paging(() => ({ tools }));

/** Behind a bearer token. */
export const guarded = (handler, token, headers) => (request, response) =>
  request.headers.authorization === `Bearer ${token}` ? handler(request, response) : send(response, 401, {}, headers);

export class Project {
  constructor(folder) {
    this.folder = folder;
    this.write('.git/HEAD', '');
  }

  write(name, content) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  }

  has(urls, toolset) {
    this.write('agents/a.yaml', agentWith(urls, toolset));
  }

  get lockPath() {
    return join(this.folder, 'mcpform.lock');
  }

  get lock() {
    return existsSync(this.lockPath) ? readFileSync(this.lockPath, 'utf8') : undefined;
  }

  /** The names of the pinned tools, by key. */
  get pinned() {
    const servers = Object.entries(JSON.parse(this.lock ?? '{"servers": {}}').servers);
    return Object.fromEntries(servers.map(([key, tools]) => [key, Object.keys(tools)]));
  }

  run(args, { env, cwd = '' } = {}) {
    const options = { cwd: join(this.folder, cwd), env: { BROWSER, TOKEN, ...env } };
    return new Promise((done) =>
      execFile(MCPFORM, args, options, (error, stdout, stderr) =>
        done({ status: error ? error.code : 0, stdout, stderr }),
      ),
    );
  }

  sync(args = [], options) {
    return this.run(['tools', 'sync', '--allow-private', ...args], options);
  }

  /** Fails the test unless the sync ends with `status`. */
  async synced(status, args, options) {
    const run = await this.sync(args, options);
    expect(run.status, run.stderr).toBe(status);
    return run;
  }
}

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern
  project: ({}, use, info) => use(new Project(info.outputPath('a project'))),

  /** Starts a server whose handler gets each request whole. Gives its `origin`, its `url` and the `requests` so far. */
  // eslint-disable-next-line no-empty-pattern
  serve: async ({}, use) => {
    const started = [];
    await use(async (handler) => {
      const requests = [];
      const server = await listen(async (incoming, response) => {
        const { method, url, headers } = incoming;
        const body = await text(incoming);
        const request = { method, url, headers, body, message: body.startsWith('{') ? JSON.parse(body) : undefined };
        requests.push(request);
        await handler(request, response);
      });
      started.push(server);
      return { origin: server.url, url: `${server.url}/mcp`, requests };
    });
    for (const server of started) server.close();
  },
});
