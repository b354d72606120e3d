// Servers that are built on the official SDKs.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { DemoInMemoryAuthProvider } from '@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js';
import { requireBearerAuth } from '@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js';
import { getOAuthProtectedResourceMetadataUrl, mcpAuthRouter } from '@modelcontextprotocol/sdk/server/auth/router.js';
import { createMcpExpressApp } from '@modelcontextprotocol/sdk/server/express.js';
import { McpServer as HandshakeServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { McpServer, createMcpHandler } from '@modelcontextprotocol/server';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { listen } from '../support.js';
import { expect, test } from './support.js';

function withTools(server) {
  server.registerTool('search', { description: 'Finds.', annotations: { readOnlyHint: true } }, () => ({}));
  server.registerTool('erase', { annotations: { destructiveHint: true } }, () => ({}));
  return server;
}

for (const [transport, path, Transport] of [
  ['streamableHttp', '/mcp', StreamableHTTPClientTransport],
  ['sse', '/sse', SSEClientTransport],
])
  test(`server-everything over ${transport} gives what the SDK's client gets`, async ({ project }) => {
    const server = fork('node_modules/@modelcontextprotocol/server-everything/dist/index.js', [transport], {
      execArgv: ['--import', './tests/sync/on-loopback.js'],
      env: {},
      stdio: 'ignore',
    });
    try {
      const [port] = await once(server, 'message');
      const url = `http://127.0.0.1:${port}${path}`;
      project.has({ everything: url });
      await project.synced(0);
      expect(project.pinned[url]).toContain('echo');

      const client = new Client({ name: 'test', version: '1' });
      await client.connect(new Transport(new URL(url)));
      project.write('reply.json', await client.listTools());
      await client.close();
      await project.synced(0, ['--check', '--from', 'everything=reply.json']);
      await project.synced(0, ['--check']);
    } finally {
      server.kill();
    }
  });

test('a server that speaks only 2026-07-28 is listed with no handshake', async ({ project, serve }) => {
  const handler = createMcpHandler(() => withTools(new McpServer({ name: 'new', version: '1' })), { legacy: 'reject' });
  const server = await serve(async ({ method, headers, body }, response) => {
    const reply = await handler.fetch(new Request(server.url, { method, headers, body: body || undefined }));
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  project.has({ docs: server.url });
  await project.synced(0);
  expect(JSON.parse(project.lock).servers[server.url]).toMatchObject({
    erase: { hint: 'destructive' },
    search: { hint: 'read_only', description: 'Finds.' },
  });
  expect(server.requests.map(({ message }) => message.method)).toEqual(['server/discover', 'tools/list']);
});

test('a server behind OAuth is listed after signing in, and its token is kept nowhere', async ({ project }) => {
  const [app, signIn] = [createMcpExpressApp(), createMcpExpressApp()];
  const [server, issuer] = [await listen(app), await listen(signIn)];
  const url = `${server.url}/mcp`;
  const provider = new DemoInMemoryAuthProvider((resource) => resource?.href === url);
  const settings = { provider, issuerUrl: new URL(issuer.url), resourceServerUrl: new URL(url) };
  for (const one of [app, signIn]) one.use(mcpAuthRouter(settings));
  const resourceMetadataUrl = getOAuthProtectedResourceMetadataUrl(new URL(url));
  app.post('/mcp', requireBearerAuth({ verifier: provider, resourceMetadataUrl }), async (request, response) => {
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await withTools(new HandshakeServer({ name: 'guarded', version: '1' })).connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
  try {
    project.has({ docs: url });
    expect((await project.synced(2)).stderr).toContain(`Add --login ${url}`);
    const { stdout, stderr } = await project.synced(0, ['--login', url]);
    expect(project.pinned).toEqual({ [url]: ['erase', 'search'] });
    expect(stderr).toContain(`\n  ${issuer.url}/authorize?`);
    expect(provider.tokens.size).toBe(1);
    expect(stdout + stderr + project.lock).not.toContain([...provider.tokens.keys()][0]);
    await project.synced(2);
  } finally {
    server.close();
    issuer.close();
  }
});
