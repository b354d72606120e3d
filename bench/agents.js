// The benchmark agents. Deterministic: the same text on every run.
import { stringify } from 'yaml';
import { times } from './report.js';

const small = `name: GitHub Assistant
model:
  id: claude-opus-5
mcp_servers:
  - type: url
    name: github
    url: https://api.githubcopilot.com/mcp/
tools:
  - type: agent_toolset_20260401
  - type: mcp_toolset
    mcp_server_name: github
`;

function prompt(bytes) {
  const rule = (n) => `Rule ${n}: read the ticket first, then say which tool you will call and why.\n`;
  return (
    times(bytes / 50, rule)
      .join('')
      .slice(0, bytes - 2) + '.\n'
  );
}

function toolConfig(n) {
  const config = { name: `tool_${n}`, enabled: n % 4 !== 3 };
  if (n % 3 === 0) config.permission_policy = { type: n % 2 ? 'always_ask' : 'always_allow' };
  return config;
}

export function generate(name, servers, toolsPerServer, promptBytes) {
  const agent = {
    name,
    model: { id: 'claude-opus-5' },
    mcp_servers: times(servers, (n) => ({
      type: 'url',
      name: `server_${n}`,
      url: `https://mcp${n}.example.com/mcp`,
    })),
    tools: [
      { type: 'agent_toolset_20260401' },
      ...times(servers, (n) => ({
        type: 'mcp_toolset',
        mcp_server_name: `server_${n}`,
        default_config: { enabled: false },
        configs: times(toolsPerServer, toolConfig),
      })),
    ],
    system: prompt(promptBytes),
  };
  return stringify(agent, { lineWidth: 0 });
}

export const typical = (name) => generate(name, 5, 20, 4_000);

export const agents = {
  small,
  typical: typical('Typical'),
  large: generate('Large', 20, 100, 100_000),
};

/** Plants the one mistake every editor is timed on: an `x` before the first server's URL. */
export const withBrokenUrl = (text) => text.replace('url: https', 'url: xhttps');
