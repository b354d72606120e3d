// The client that the conformance suite runs: a sync of a project whose one server is the scenario's.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';

const url = process.argv.at(-1);
const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: context = '{}', MCPFORM, BROWSER } = process.env;
const { client_id: id, client_secret: SECRET } = JSON.parse(context);
const args = ['tools', 'sync', '--allow-private'];
if (scenario.startsWith('auth/')) args.push('--login', url);
if (id) args.push('--client-id', id, '--client-secret-env', 'SECRET');
// The scenario expects this id, and nothing fetches it.
if (scenario === 'auth/basic-cimd') args.push('--client-id', 'https://conformance-test.local/client-metadata.json');

writeFileSync(
  'agent.json',
  JSON.stringify({ name: 'A', model: 'claude-opus-5', mcp_servers: [{ type: 'url', name: 'docs', url }] }),
);
process.exitCode = spawnSync(MCPFORM, args, { stdio: 'inherit', env: { BROWSER, SECRET } }).status;
