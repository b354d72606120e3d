// node run.js [PART...]: every part unless some are named. Prints Markdown tables.
import { execFileSync } from 'node:child_process';

/** The scripts of each part. They start with rows of the table of ratios, so those that print other tables come last. */
const PARTS = {
  page: ['build.js', 'page.js'],
  cli: ['cli.js'],
  lsp: ['lsp.js'],
  sync: ['sync.js'],
  projects: ['projects.js'],
  features: ['features-cli.js', 'features-page.js'],
};

const named = process.argv.slice(2);
if (named.some((name) => !(name in PARTS))) throw new Error(`the parts are ${Object.keys(PARTS).join(', ')}`);

console.log('| Measure | mcpform | Peer | Ratio | Target |\n|---|---|---|---|---|');
for (const [name, scripts] of Object.entries(PARTS))
  if (named.length === 0 || named.includes(name))
    for (const script of scripts) execFileSync('node', [script], { stdio: 'inherit' });
