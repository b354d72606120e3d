// Loading and typing, against the peers in `peers`.
import { execFileSync } from 'node:child_process';
import { printRatio } from './report.js';

/** @type {(site: string, driver: string, options?: string) => any} */
function measure(site, driver, options = '') {
  const args = ['measure.js', site, `${driver}.js`, ...options.split(' ').filter(Boolean)];
  return JSON.parse(execFileSync('node', args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }));
}

const form = measure('../dist', 'drivers/form');
const monaco = measure('dist/monaco', 'peers/monaco/driver', '--edits 0');
const source = measure('../dist', 'drivers/source');
const eager = measure('dist/monaco', 'peers/monaco/driver-no-debounce', '--sizes large --loads 0');
const codemirror = measure('dist/codemirror', 'peers/codemirror/driver', '--sizes typical --loads 0');
const inProject = measure('../dist', 'drivers/form-in-project', '--loads 0');
const rjsf = measure('dist/rjsf', 'peers/rjsf/driver', '--loads 0');
const include = measure('../dist', 'drivers/include', '--sizes typical --loads 0');

const MONACO = 'monaco-yaml';
for (const size of ['typical', 'large']) {
  printRatio(`Form usable at 10 Mbit/s, ${size} (ms)`, form[size].firstMs, MONACO, monaco[size].firstMs, 0.5);
  printRatio(`Source usable at 10 Mbit/s, ${size} (ms)`, source[size].firstMs, MONACO, monaco[size].firstMs, 0.6);
}
printRatio('Form usable on a return visit (ms)', form.typical.returnMs, MONACO, monaco.typical.returnMs, 0.33);
printRatio('Source usable on a return visit (ms)', source.typical.returnMs, MONACO, monaco.typical.returnMs, 0.33);
printRatio('All bytes of a first visit (KB)', form.brotliBytes / 1000, MONACO, monaco.brotliBytes / 1000, 0.85);
for (const [size, target] of Object.entries({ typical: 0.5, large: 0.1 })) {
  printRatio(`Form key, p50, ${size} (ms)`, form[size].p50Ms, 'RJSF', rjsf[size].p50Ms, target);
  printRatio('The same with 500 agents open (ms)', inProject[size].p50Ms, 'RJSF', rjsf[size].p50Ms, target);
}
printRatio('Key in an include of 100 agents, p50 (ms)', include.typical.p50Ms, 'RJSF, typical', rjsf.typical.p50Ms, 1);
printRatio('Source key, p95, typical (ms)', source.typical.p95Ms, 'bare CodeMirror', codemirror.typical.p95Ms, 1.25);
printRatio('Source key, p95, large (ms)', source.large.p95Ms, `${MONACO}, no debounce`, eager.large.p95Ms, 0.5);
