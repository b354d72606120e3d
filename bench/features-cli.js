// Times each command on each shape, and measures peak memory.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { typical } from './agents.js';
import { median, printTable } from './report.js';
import { clientConfig, credentials, shapes, toolList } from './shapes.js';

const binary = resolve('../target/release/mcpform');
mkdirSync('fixtures/features/many', { recursive: true });
process.chdir('fixtures/features');
Object.entries({ credentials, toolList, clientConfig }).forEach(([name, text]) => writeFileSync(name, text));

const COMMANDS = {
  check: 'check FILE',
  'check, 50 vaults of 20': 'check FILE --credentials credentials',
  'check, 2,000 tools': 'check FILE --tools server_0=toolList',
  'check --fix': 'check FILE --fix',
  show: 'show FILE',
  diff: 'diff /dev/null FILE',
  import: 'import clientConfig --into roomy.FILE',
  'export to Markdown': 'export FILE --to markdown',
  'export to Python': 'export FILE --to python',
};

/** @type {(command: string, name: string, text: string) => string} */
function medianMs(command, name, text) {
  const args = command.replace('FILE', name).split(' ');
  const samples = [0, 1, 2, 3, 4].map(() => {
    writeFileSync(name, text);
    // The large agents are full, so one server makes room.
    writeFileSync(
      `roomy.${name}`,
      text.replace(
        / *(- type: url\s+name: server_19\s+url: \S+\s*?\n|,\s*\{[^{}]*"?name"?: "?server_19"?,[^{}]*\})/,
        '',
      ),
    );
    const start = performance.now();
    const { status, stderr } = spawnSync(binary, args, { maxBuffer: 1 << 28, encoding: 'utf8' });
    if (status !== 0 && status !== 1) throw new Error(`${command} failed: ${stderr}`);
    return performance.now() - start;
  });
  return median(samples).toFixed(0);
}

/** @type {(path: string) => string} */
function peakMegabytes(path) {
  const script =
    'import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)';
  return (Number(execFileSync('python3', ['-c', script, binary, 'check', path])) / 1024).toFixed(0);
}

const rows = Object.fromEntries(
  Object.entries(COMMANDS).map(([label, command]) => [
    label,
    shapes.map(([, name, text]) => medianMs(command, name, text)),
  ]),
);
rows['check, peak MB at most'] = shapes.map(([, name, text]) => (writeFileSync(name, text), peakMegabytes(name)));
printTable(
  'CLI (ms)',
  shapes.map(([label]) => label),
  rows,
);
for (let n = 0; n < 1_000; n++) writeFileSync(`many/${n}.agent.yaml`, typical(`Agent ${n}`));
console.log(`\n\`check\` on 1,000 files takes at most ${peakMegabytes('many')} MB.`);
