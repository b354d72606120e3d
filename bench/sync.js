// `tools sync` against the MCP Inspector, and against itself when servers are slow. The servers are mocks on loopback.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { generate } from './agents.js';
import { median, printRatio, sampled, times } from './report.js';

const run = promisify(execFile);
const folder = resolve('fixtures/sync');
const tools = times(50, (n) => ({ name: `tool_${n}`, description: `Does job ${n}.`, inputSchema: { type: 'object' } }));
const RESULTS = {
  initialize: {
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'mock', version: '1' },
  },
  'tools/list': { tools },
};

const server = createServer(async (request, response) => {
  if (request.method !== 'POST') return response.writeHead(405).end();
  const { id, method } = JSON.parse(await text(request));
  if (id === undefined) return response.writeHead(202).end();
  if (method === 'tools/list' && request.url.startsWith('/slow')) await sleep(200);
  const reply = RESULTS[method] ? { result: RESULTS[method] } : { error: { code: -32601, message: 'Not found' } };
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const origin = `http://127.0.0.1:${server.address().port}`;

/** @type {(list: () => Promise<string>, servers: number) => Promise<number>} */
async function listingMs(list, servers) {
  const sample = async () => {
    rmSync(`${folder}/mcpform.lock`, { force: true });
    const start = performance.now();
    if ((await list()).split('"tool_49"').length !== servers + 1) throw new Error('a list is missing');
    return performance.now() - start;
  };
  return median(await sampled(9, sample));
}

/** @type {(pace: 'fast' | 'slow', servers: number) => Promise<number>} */
function syncMs(pace, servers) {
  const agent = generate('Synced', servers, 0, 100).replace(/https:\/\/(\w+)\S+/g, `${origin}/${pace}/$1`);
  writeFileSync(`${folder}/agent.yaml`, agent);
  const sync = () => run(resolve('../target/release/mcpform'), ['tools', 'sync', '--allow-private'], { cwd: folder });
  return listingMs(() => sync().then(() => readFileSync(`${folder}/mcpform.lock`, 'utf8')), servers);
}

mkdirSync(`${folder}/.git`, { recursive: true });
const inspector = [resolve('node_modules/.bin/mcp-inspector'), '--cli', `${origin}/fast`];
const inspect = () => run(process.execPath, [...inspector, '--transport', 'http', '--method', 'tools/list']);
const inspectorMs = await listingMs(() => inspect().then(({ stdout }) => stdout), 1);
printRatio('`tools sync`, one server (ms)', await syncMs('fast', 1), 'MCP Inspector', inspectorMs, 0.1);
const [many, one] = [await syncMs('slow', 20), await syncMs('slow', 1)];
printRatio('`tools sync`, 20 servers that wait 200 ms (ms)', many, 'one such server', one, 1.5);
server.close();
