// A generated repository of any size. Deterministic: the same files on every run.
import { times } from './report.js';

/** A fifth of the agents include it. */
export const SHARED = 'shared/s0.yaml';

/** @type {(server: number, tools: number) => string} */
export const toolset = (server, tools) =>
  `type: mcp_toolset\nmcp_server_name: s${server}\ndefault_config: { enabled: false, permission_policy: { type: always_allow } }\n` +
  `configs:\n${times(tools, (n) => `  - { name: tool_${n}, enabled: true }\n`).join('')}`;

/**
 * Each file's text, by its path.
 * @type {(agents: number) => Record<string, string>}
 */
export function repository(count) {
  const files = {};
  const write = (path, text) => (files[path] = text);
  const url = (server) => `https://s${server}.example.com/mcp`;
  times(40, (n) => write(`shared/s${n}.yaml`, toolset(n, 10)));
  times(count, (n) => {
    const own = [n % 5, 5 + (n % 35)];
    const servers = own.map((server) => `  - { type: url, name: s${server}, url: ${url(server)} }\n`).join('');
    const tools = own.map((server) => `  - ../shared/s${server}.yaml\n`).join('');
    const prompt = '  Read the ticket, and answer briefly.\n'.repeat(20);
    write(
      `agents/a${n}.yaml`,
      `name: A${n}\nmodel: claude-opus-5\nmcp_servers:\n${servers}tools:\n${tools}system: |\n${prompt}`,
    );
  });
  const stage = (name) => {
    const auth = (n) => ({ type: 'static_bearer', mcp_server_url: url(n) });
    write(`${name}.jsonl`, times(20, (n) => JSON.stringify({ vault_id: `vlt_${name}`, auth: auth(n) })).join('\n'));
    write(`environments/${name}.yaml`, `name: ${name}\nconfig: { type: cloud, networking: { type: unrestricted } }\n`);
    times(count / 10, (n) => {
      const run = `agent: ../agents/a${n * 10}.yaml\nenvironment_id: ../environments/${name}.yaml\nvault_ids: [vlt_${name}]`;
      write(`deployments/d${n}-${name}.md`, `---\nname: D${n}\n${run}\n---\nGo.\n`);
    });
    return `[stages.${name}]\ndeployments = ["deployments/*-${name}.md"]\ncredentials = ["${name}.jsonl"]\nenvironment = "environments/${name}.yaml"\n`;
  };
  write('mcpform.toml', ['prod', 'test'].map(stage).join(''));
  return files;
}
