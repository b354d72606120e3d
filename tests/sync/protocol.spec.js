// Mock servers that page, stall, flood or are no MCP servers at all.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { expect, listing, paging, replyTo, send, test, tool } from './support.js';

const STREAM = { 'content-type': 'text/event-stream' };
const event = (message) => `data: ${JSON.stringify(message)}\n\n`;
const onList = (handler) => (request, response) =>
  (request.message?.method === 'tools/list' ? handler : listing([]))(request, response);

function flood(headers, start) {
  return (_, response) => {
    const chunk = 'x'.repeat(1 << 16);
    const pour = () => {
      while (response.write(chunk));
    };
    response.writeHead(200, headers).on('drain', pour).write(start);
    pour();
  };
}

const FAILURES = {
  'a stall': [() => {}, 'did not finish within 4 s', 'raise --timeout'],
  'a stall in the middle of a list': [
    onList((_, response) => response.writeHead(200, STREAM).write(': wait\n\n')),
    'did not finish within 4 s',
  ],
  'an endless list': [paging(() => ({ tools: [], nextCursor: 'more' })), 'within 500 pages', '--from SERVER=FILE'],
  'too many tools': [listing(Array.from({ length: 10_001 }, (_, name) => ({ name: `${name}` }))), 'than 10000 tools'],
  'a huge reply': [onList(flood({ 'content-type': 'application/json' }, '{"a":"')), 'larger than 16 MiB'],
  'a huge event': [onList(flood(STREAM, 'data: ')), 'larger than 16 MiB'],
  'a list too large to pin': [listing([tool('a', { description: 'a few words '.repeat(750_000) })]), 'does not fit'],
  'a 401': [(_, response) => send(response, 401, {}), 'needs a credential (HTTP 401)', '--token-env http'],
  'a 404': [(_, response) => send(response, 404, {}), 'the path is wrong', 'Most end in /mcp'],
  'a 503': [(_, response) => send(response, 503, {}), 'HTTP 503', 'Try again later'],
  'a web page': [(_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>'), 'a web page'],
  'another JSON API': [(_, response) => send(response, 200, { ok: true }), 'is not MCP'],
  'an error beside a stream with no endpoint': [
    ({ method }, response) =>
      method === 'GET' ? response.writeHead(200, STREAM).write(':\n\n') : send(response, 500, {}),
    'HTTP 500',
  ],
  'a dropped connection': [(_, response) => response.destroy(), 'the connection failed'],
  'a result with no list': [paging(() => ({})), 'no list of tools'],
  'a tool with no name': [listing([{}]), 'without a name'],
  'a stream that ends early': [onList((_, response) => response.writeHead(200, STREAM).end()), 'without a reply'],
  'an error with control characters': [
    onList(({ message: { id } }, response) =>
      send(response, 200, { jsonrpc: '2.0', id, error: { code: 1, message: 'No\u001b[2J\n::error::x' } }),
    ),
    'No\\u{1b}[2J\\n::error::x',
  ],
  'a redirect to itself': [(_, response) => send(response, 307, {}, { location: '/mcp' }), 'more than 5 times'],
  'a redirect out of HTTP': [(_, response) => send(response, 307, {}, { location: 'data:,' }), 'not an http or https'],
};

for (const [name, [handler, ...words]] of Object.entries(FAILURES))
  test(`${name} is named, keeps its old list and stops no other server`, async ({ project, serve }) => {
    const [bad, good] = [await serve(handler), await serve(listing([tool('new')]))];
    project.has({ bad: bad.url, good: good.url });
    project.write('old.json', { tools: [tool('old')] });
    await project.synced(0, ['bad', '--from', 'bad=old.json']);
    const { stderr } = await project.synced(2, ['--timeout', name.match(/stall|no endpoint/) ? '4' : '100']);
    for (const word of [`\`bad\` (${bad.url}) was not listed`, ...words, 'Listed 1 of 2 servers'])
      expect(stderr).toContain(word);
    expect(project.pinned).toEqual({ [bad.url]: ['old'], [good.url]: ['new'] });
  });

test('pages are followed past an empty cursor, in a session that is then ended', async ({ project, serve }) => {
  const pages = new Map([
    [undefined, { tools: [tool('c')], nextCursor: '' }],
    ['', { tools: [], nextCursor: 'last' }],
    ['last', { tools: [{ name: 'loose' }, tool('a')], nextCursor: null }],
  ]);
  const server = await serve((request, response) =>
    paging((cursor) => pages.get(cursor))(request, response.setHeader('mcp-session-id', 'one')),
  );
  project.has({ docs: server.url });
  await project.synced(0);
  expect(project.pinned[server.url]).toEqual(['a', 'c', 'loose']);
  const seen = ({ method, message, headers }) =>
    [message?.method ?? method, headers['mcp-protocol-version'], headers['mcp-session-id']].join(' ').trim();
  expect(server.requests.map(seen)).toEqual([
    'server/discover 2026-07-28',
    'initialize',
    'notifications/initialized 2025-06-18 one',
    ...Array(3).fill('tools/list 2025-06-18 one'),
    'DELETE 2025-06-18 one',
  ]);
});

for (const [name, handler] of Object.entries({
  ignores: () => {},
  'hangs up on': (response) => response.destroy(),
  'crashes on': (response) => send(response, 500, {}),
}))
  test(`an older server that ${name} the probe is listed`, async ({ project, serve }) => {
    const server = await serve((request, response) =>
      request.message.method === 'server/discover' ? handler(response) : listing([tool('a')])(request, response),
    );
    project.has({ docs: server.url });
    await project.synced(0, ['--timeout', '9']);
    expect(project.pinned[server.url]).toEqual(['a']);
  });

test('a server with no tools has an empty list', async ({ project, serve }) => {
  const server = await serve(({ message }, response) => {
    const reply = replyTo({ ...message, method: message.method.replace('tools/list', 'unknown') });
    if (reply.result) reply.result.capabilities = {};
    send(response, 200, reply);
  });
  project.has({ docs: server.url });
  await project.synced(0);
  expect(project.pinned).toEqual({ [server.url]: [] });
});

test("a server's own requests are answered, and a stream that it closes is resumed", async ({ project, serve }) => {
  let reply;
  const server = await serve((request, response) => {
    const { method, message, headers } = request;
    if (method === 'GET' && headers['last-event-id'] === '7')
      return response.writeHead(200, STREAM).write(event(reply));
    if (!message.method) return response.writeHead(202).end();
    if (message.method !== 'tools/list') return listing([])(request, response);
    reply = replyTo(message, () => ({ tools: [tool('a')] }));
    const asked = ['ping', 'roots/list'].map((method) => event({ jsonrpc: '2.0', id: method, method }));
    response.writeHead(200, STREAM).end(`id: 7\nretry: 1\ndata:\n\n${asked.join('')}`);
  });
  project.has({ docs: server.url });
  await project.synced(0);
  expect(project.pinned[server.url]).toEqual(['a']);
  expect(server.requests.map(({ message }) => message).filter((message) => message && !message.method)).toMatchObject([
    { id: 'ping', result: {} },
    { id: 'roots/list', error: { code: -32601 } },
  ]);
});

test('servers are asked at the same time', async ({ project, serve }) => {
  const waiting = [];
  const server = await serve(
    onList((request, response) => {
      waiting.push(() => listing([tool('a')])(request, response));
      if (waiting.length === 20) for (const answer of waiting) answer();
    }),
  );
  project.has(Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`s${index}`, `${server.url}/${index}`])));
  await project.synced(0);
  expect(Object.keys(project.pinned)).toHaveLength(20);
});

test('a certificate must be one that the system trusts', async ({ project }, info) => {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => info.outputPath(name));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost';
  const extensions = ['subjectAltName=DNS:localhost', 'basicConstraints=CA:FALSE'].flatMap((one) => ['-addext', one]);
  execFileSync('openssl', [...request.split(' '), ...extensions, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, async (request, response) => {
    if (request.url === '/down') return send(response, 307, {}, { location: url.replace('https', 'http') });
    listing([tool('a')])({ message: await json(request) }, response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `https://localhost:${server.address().port}/mcp`;
  try {
    project.has({ docs: url, down: url.replace('/mcp', '/down') });
    expect((await project.synced(2, ['docs'])).stderr).toContain('TLS failed: invalid peer certificate');
    test.skip(process.platform !== 'linux', 'Other systems do not read SSL_CERT_FILE.');
    const { stderr } = await project.synced(2, [], { env: { SSL_CERT_FILE: cert } });
    expect(stderr).toContain('redirects from https to plain HTTP');
    expect(project.pinned).toEqual({ [url]: ['a'] });
  } finally {
    server.close();
  }
});
