// The client scenarios of the official conformance suite that apply to listing and signing in.
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { BROWSER, MCPFORM, expect, test } from './support.js';

const NOT_FOR_US = {
  tools_call: 'calls a tool',
  'elicitation-sep1034-client-defaults': 'calls a tool',
  'sse-retry': 'calls a tool',
  'auth/scope-step-up': 'asks for its second scope only when a tool is called',
  'auth/client-credentials-jwt': 'signs in with no browser',
  'auth/client-credentials-basic': 'signs in with no browser',
  'auth/cross-app-access-complete-flow': 'signs in with no browser',
};
const SIGNING_IN = `metadata-default metadata-var1 metadata-var2 metadata-var3 basic-cimd scope-from-www-authenticate
  scope-from-scopes-supported scope-omitted-when-undefined scope-retry-limit token-endpoint-auth-basic
  token-endpoint-auth-post token-endpoint-auth-none pre-registration 2025-03-26-oauth-metadata-backcompat
  2025-03-26-oauth-endpoint-fallback resource-mismatch offline-access-scope offline-access-not-supported`;
const SCENARIOS = ['initialize', ...SIGNING_IN.split(/\s+/).map((name) => `auth/${name}`)];

const conformance = (args, cwd) =>
  spawnSync(process.execPath, [resolve('node_modules/.bin/conformance'), ...args], {
    cwd,
    encoding: 'utf8',
    env: {
      PATH: process.env.PATH,
      NO_COLOR: '1',
      BROWSER,
      MCPFORM,
      NODE: process.execPath,
      CLIENT: resolve('tests/sync/conformance-client.js'),
    },
  });

test('each scenario is run, or has a reason not to be', () => {
  const all = conformance(['list', '--client']).stdout.match(/(?<=^ +- )\S+/gm);
  expect(all.sort()).toEqual([...SCENARIOS, ...Object.keys(NOT_FOR_US)].sort());
});

function run(scenario, project) {
  const { status, stdout, stderr } = conformance(
    ['client', '--command', '"$NODE" "$CLIENT"', '--scenario', scenario],
    project.folder,
  );
  return { status, output: stdout + stderr };
}

for (const scenario of SCENARIOS)
  test(scenario, ({ project }) => {
    const { status, output } = run(scenario, project);
    expect(status, output).toBe(0);
    expect(output).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
  });
