// Inputs of shapes that the headline figures do not cover.
import { parse, stringify } from 'yaml';
import { agents, generate } from './agents.js';
import { times } from './report.js';

const { system, ...large } = parse(agents.large);

/** A label, a file name and the text. */
export const shapes = [
  ['typical', 'agent.yaml', agents.typical],
  ['large', 'agent.yaml', agents.large],
  [
    'flow',
    'agent.yaml',
    stringify({ ...large, system }, { collectionStyle: 'flow', lineWidth: 120, doubleQuotedAsJSON: true }),
  ],
  ['JSON', 'agent.json', JSON.stringify({ ...large, system }, null, 2)],
  ['Markdown', 'agent.md', `---\n${stringify(large)}---\n\n${system}`],
  [
    'non-ASCII, CRLF',
    'agent.yaml',
    agents.large
      .replaceAll('read the ticket', '先读工单 🙂')
      .replaceAll('enabled: false', 'enabled: false # 关')
      .replaceAll('\n', '\r\n'),
  ],
  [
    'all problems',
    'agent.yaml',
    agents.large
      .replaceAll('enabled: true', 'enabled: yes')
      .replaceAll('enabled: false', 'enable: false')
      .replaceAll('name: tool_', 'name: mcp__a__tool_'),
  ],
  ['10 x large', 'agent.yaml', generate('Huge', 20, 1_000, 1_000_000)],
];

/** 50 vaults of 20. */
export const credentials = times(1_000, (n) =>
  JSON.stringify({
    id: `vcrd_${n}`,
    vault_id: `vlt_${Math.floor(n / 20)}`,
    auth: { type: 'static_bearer', mcp_server_url: `https://mcp${999 - n}.example.com/mcp` },
  }),
).join('\n');

export const toolList = JSON.stringify({
  tools: times(2_000, (n) => ({
    name: `tool_${n}`,
    description: `Does job ${n}.`,
    annotations: { readOnlyHint: n % 2 === 0 },
  })),
});

export const clientConfig = JSON.stringify({
  mcpServers: { added: { url: 'https://added.example.org', includeTools: times(100, (n) => `tool_${n}`) } },
});
