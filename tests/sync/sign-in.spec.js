// --login against a mock that misbehaves. The conformance suite and a real server cover the ordinary ways.
import { KEY } from '../support.js';
import { TOKEN, expect, guarded, listing, redirect, send, test, tool, urlsOf, withToken } from './support.js';

/** A server that is its own sign-in server. `routes` and `metadata` replace parts of it. */
async function signingIn(serve, { routes = {}, metadata = () => ({}) } = {}) {
  const server = await serve((request, response) => {
    const { origin } = server;
    const { pathname, searchParams } = new URL(request.url, origin);
    const back = (query) =>
      redirect(response, `${searchParams.get('redirect_uri')}?state=${searchParams.get('state')}&${query}`);
    const all = {
      '/.well-known/oauth-authorization-server': () =>
        send(response, 200, {
          issuer: origin,
          authorization_endpoint: `${origin}/authorize`,
          token_endpoint: `${origin}/token`,
          registration_endpoint: `${origin}/register`,
          ...metadata(origin),
        }),
      '/register': () => send(response, 201, { ...request.message, client_id: 'client' }),
      '/authorize': () => back('code=one'),
      '/token': () => send(response, 200, { access_token: TOKEN, token_type: 'Bearer' }),
      '/mcp': () => guarded(listing([tool('a')]), TOKEN)(request, response),
      ...routes,
    };
    return all[pathname] ? all[pathname]({ request, response, back }) : send(response, 404, {});
  });
  return server;
}

test('signing in asks again for a scope that listing needs', async ({ project, serve }) => {
  const challenge = { 'www-authenticate': 'Bearer error="insufficient_scope", scope="tools"' };
  const asked = () => server.requests.filter(({ url }) => url.startsWith('/authorize'));
  const mcp = ({ request, response }) =>
    asked().length === 1 ? send(response, 403, {}, challenge) : guarded(listing([tool('a')]), TOKEN)(request, response);
  const server = await signingIn(serve, { routes: { '/mcp': mcp } });
  project.has({ docs: server.url });
  await project.synced(0, ['--login', server.url]);
  expect(asked().map(({ url }) => url.includes('scope=tools'))).toEqual([false, true]);
  expect(urlsOf(withToken(server))).toEqual(['/mcp']);
});

test('the address for signing in is printed without the key in the URL', async ({ project, serve }) => {
  const server = await signingIn(serve);
  const url = `${server.url}?api_key=${KEY}`;
  project.has({ docs: url });
  const { stderr } = await project.synced(0, ['--login', url]);
  expect(stderr).toContain('/authorize?');
  expect(stderr).not.toContain(KEY);
});

const offLoopback = (origin) => origin.replace('127.0.0.1', '0.0.0.0');

for (const [name, changes, words, unasked] of [
  ['a refusal', { routes: { '/authorize': ({ back }) => back('error=access_denied') } }, 'access_denied', '/token'],
  [
    'a redirect of the code',
    { routes: { '/token': ({ response }) => redirect(response, '/other') } },
    'signing in failed',
    '/other',
  ],
  [
    'a page that is no web address',
    { metadata: () => ({ authorization_endpoint: 'data:,' }) },
    'not an http or https URL',
    '/token',
  ],
  [
    'a token URL on plain HTTP',
    { metadata: (origin) => ({ token_endpoint: `${offLoopback(origin)}/token` }) },
    'over plain HTTP',
    '/token',
  ],
  [
    "another origin's issuer",
    { metadata: () => ({ issuer: 'https://login.example.com' }) },
    'issuer mismatch',
    '/register',
  ],
  [
    'a server with no registration',
    { metadata: () => ({ registration_endpoint: undefined }) },
    '--client-id',
    '/authorize',
  ],
])
  test(`signing in stops at ${name}`, async ({ project, serve }) => {
    const server = await signingIn(serve, changes);
    project.has({ docs: server.url });
    const { stderr } = await project.synced(2, ['--login', server.url]);
    expect(stderr).toContain(words);
    expect(server.requests.filter(({ url }) => url.startsWith(unasked))).toEqual([]);
    expect(project.lock).toBeUndefined();
  });
