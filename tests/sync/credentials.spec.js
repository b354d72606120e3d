// Where a token, a key in a URL and a connection may go.
import { KEY } from '../support.js';
import { TOKEN, expect, guarded, listing, redirect, replyTo, send, test, tool, urlsOf, withToken } from './support.js';

const tokenFor = (url) => ['--token-env', `${url}=TOKEN`];

test('loopback is refused by address and by name, and no proxy is asked instead', async ({ project, serve }) => {
  const [server, proxy] = [await serve(listing([])), await serve(listing([]))];
  const hosts = ['127.0.0.1', 'localhost', '2130706433', '[::ffff:127.0.0.1]'];
  const urls = hosts.map((host) => server.url.replace('127.0.0.1', host));
  project.has({ ...urls, secure: urls[1].replace('http', 'https') });
  const env = { HTTP_PROXY: proxy.origin, HTTPS_PROXY: proxy.origin, ALL_PROXY: proxy.origin };
  const { status, stderr } = await project.run(['tools', 'sync'], { env });
  expect(status).toBe(2);
  expect(stderr.match(/a loopback, private or link-local address\.\n.*--allow-private/g)).toHaveLength(5);
  expect([server.requests, project.lock]).toEqual([[], undefined]);
  await project.synced(0, [urls[1], ...tokenFor(urls[1])], { env });
  expect(proxy.requests).toEqual([]);
});

test('a token goes to its own URL alone', async ({ project, serve }) => {
  const server = await serve(listing([tool('a')]));
  project.has({ docs: `${server.url}/`, below: `${server.url}/more`, query: `${server.url}?a=b` });
  await project.synced(0, tokenFor(server.url));
  expect(urlsOf(withToken(server))).toEqual(['/mcp']);
  expect(urlsOf(server.requests).sort()).toEqual(['/mcp', '/mcp/more', '/mcp?a=b']);
});

test('the flag that a failure suggests has the URL as it is written, and no secret', async ({ project, serve }) => {
  const server = await serve(guarded(listing([]), TOKEN));
  const secret = `${server.url}/\${API_TOKEN}`;
  project.has({
    slash: `${server.url}/`,
    key: `${server.url}?api_key=${KEY}`,
    login: server.url.replace('//', '//me:pw@'),
    secret,
  });
  const { stderr } = await project.synced(2, ['--var', 'API_TOKEN=abc']);
  expect(stderr.match(/(?<=--login )[^,]+/g).sort()).toEqual(['URL', 'URL', 'URL', `${server.url}/`]);
});

test('a redirect is followed without the token, even on the same origin', async ({ project, serve }) => {
  const other = await serve(listing([tool('a')]));
  const server = await serve((request, response) => {
    const location = { '/open': other.url, '/mcp': '/moved?secret=1' }[request.url];
    return location ? redirect(response, location) : guarded(listing([]), TOKEN)(request, response);
  });
  const open = `${server.origin}/open`;
  project.has({ open, docs: server.url });
  const { stderr } = await project.synced(2, [...tokenFor(open), ...tokenFor(server.url)]);
  expect(project.pinned).toEqual({ [open]: ['a'] });
  expect(stderr).toContain(`redirects to ${server.origin}/moved, which needs a credential`);
  expect([urlsOf(withToken(server)).sort(), withToken(other)]).toEqual([['/mcp', '/open'], []]);
});

test('a credential is not sent over plain HTTP to a host that is not loopback', async ({ project, serve }) => {
  const server = await serve(listing([]));
  // This reaches the same mock, but is no loopback address.
  const url = server.url.replace('127.0.0.1', '0.0.0.0');
  project.has({ docs: url, basic: url.replace('//', `//me:${KEY}@`) });
  for (const args of [['docs', ...tokenFor(url)], ['docs', '--login', url], ['basic']])
    expect((await project.synced(2, args)).stderr).toContain('over plain HTTP');
  expect(server.requests).toEqual([]);
});

test('a token that the server repeats reaches no file and no message', async ({ project, serve }) => {
  const server = await serve((request, response) => {
    const said = `${'.'.repeat(285)}${request.headers.authorization}`;
    if (request.url === '/error') return send(response, 400, { error: { message: said } });
    if (request.url === '/refuse') return send(response, 401, {}, { 'www-authenticate': said });
    listing([tool(TOKEN, { description: said })])(request, response);
  });
  const urls = { docs: server.url, error: `${server.origin}/error`, refuse: `${server.origin}/refuse` };
  project.has(urls);
  const { stdout, stderr } = await project.synced(2, Object.values(urls).flatMap(tokenFor));
  for (const text of [stderr, project.lock]) expect(text).toContain('Bearer ***');
  expect(stderr).toContain('it refused the token (HTTP 401)');
  expect(stdout + stderr + project.lock).not.toContain(TOKEN.slice(0, 7));
});

test('a key in a URL is sent, and neither stored nor printed', async ({ project, serve }) => {
  const server = await serve((request, response) =>
    request.url.includes('fail')
      ? send(response, 400, { error: { message: `No ${request.url}` } })
      : listing([tool('a', { description: request.url })])(request, response),
  );
  const { url, origin } = server;
  project.has({
    query: `${url}?api_key=${KEY}`,
    path: `${origin}/s/${KEY}/mcp`,
    variable: `${url}/\${API_TOKEN}`,
    failing: `${origin}/fail/\${API_TOKEN}/${KEY}`,
  });
  const { stdout, stderr } = await project.synced(2, ['--var', `API_TOKEN=${TOKEN}`]);
  expect(Object.keys(project.pinned)).toHaveLength(3);
  expect(urlsOf(server.requests)).toEqual(expect.arrayContaining([`/mcp?api_key=${KEY}`, `/mcp/${TOKEN}`]));
  for (const secret of [KEY, TOKEN]) expect(stdout + stderr + project.lock).not.toContain(secret);
});

test('a placeholder takes nothing from the environment', async ({ project, serve }) => {
  const server = await serve(listing([]));
  project.has({ docs: `${server.url}?key=\${TOKEN}` });
  expect((await project.synced(2)).stderr).toContain('needs a value for `TOKEN`');
  expect(server.requests).toEqual([]);
});

test('a mistaken credential flag stops the run before any request, and is not repeated', async ({ project, serve }) => {
  const server = await serve(listing([]));
  project.has({ docs: server.url });
  for (const [args, words] of [
    [tokenFor('docs'), "a server's whole URL"],
    [['--login', 'docs'], "a server's whole URL"],
    [tokenFor(`${server.url}2`), `the closest is \`${server.url}\``],
    [['--token-env', `${server.url}=${TOKEN}`], 'give its name, and not its value'],
    [['--token-env', TOKEN], 'write --token-env URL=VARIABLE'],
    [[...tokenFor(server.url), '--login', server.url], 'two credentials'],
  ]) {
    const { stderr } = await project.synced(2, args);
    expect(stderr).toContain(words);
    expect(stderr).not.toContain(TOKEN);
  }
  expect(server.requests).toEqual([]);
});

function oldSse(endpoint) {
  let stream;
  return ({ method, url, message }, response) => {
    if (method === 'GET') {
      stream = response.writeHead(200, { 'content-type': 'text/event-stream' });
      return stream.write(`event: endpoint\ndata: ${endpoint}\n\n`);
    }
    if (url !== endpoint) return send(response, 405, {});
    response.writeHead(202, { 'content-type': 'text/html' }).end('Accepted');
    const reply = replyTo(message, () => ({ tools: [tool('a')] }));
    if (message.id !== undefined) stream.write(`event: message\ndata: ${JSON.stringify(reply)}\n\n`);
  };
}

test("an SSE server's endpoint gets the token only when trusted, and never on another origin", async ({
  project,
  serve,
}) => {
  const server = await serve(guarded(oldSse('/messages?session=1'), TOKEN));
  project.has({ docs: server.url });
  expect((await project.synced(2, tokenFor(server.url))).stderr).toContain('add --trust-sse-endpoint');
  expect(urlsOf(withToken(server))).toEqual(['/mcp']);
  await project.synced(0, [...tokenFor(server.url), '--trust-sse-endpoint']);
  expect(project.pinned[server.url]).toEqual(['a']);

  const other = await serve(listing([]));
  const pointing = await serve(oldSse(other.url));
  project.has({ docs: pointing.url });
  const { stderr } = await project.synced(2, [...tokenFor(pointing.url), '--trust-sse-endpoint']);
  expect(stderr).toContain('to another origin');
  expect(other.requests).toEqual([]);
});

test('an SSE server that opens its stream for a POST too is listed', async ({ project, serve }) => {
  const handler = oldSse('/messages');
  const server = await serve((request, response) =>
    handler({ ...request, method: request.url === '/mcp' ? 'GET' : request.method }, response),
  );
  project.has({ docs: server.url });
  await project.synced(0);
  expect(project.pinned[server.url]).toEqual(['a']);
});
