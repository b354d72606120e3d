// node measure.js <dist folder | http://127.0.0.1:port/> <driver.js> [--sizes typical,large] [--loads 5] [--edits 60]
// Prints JSON. See docs/performance.md for the driver contract and what each number means.
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { agents, withBrokenUrl } from './agents.js';
import { launch, launchWithProfile } from './browser.js';
import { openLink } from './link.js';
import { median, quantile, sampled } from './report.js';

const { positionals, values: options } = parseArgs({
  allowPositionals: true,
  options: {
    sizes: { type: 'string', default: 'typical,large' },
    loads: { type: 'string', default: '5' },
    edits: { type: 'string', default: '60' },
  },
});
if (positionals.length !== 2) throw new Error('usage: node measure.js <dist folder | URL> <driver.js>');
const [target, driverPath] = positionals;
const driver = await import(pathToFileURL(driverPath));

const CABLE = { mbit: 10, rttMs: 40 };
const VIEWPORT = { width: 1400, height: 900 };
const PAUSE_BETWEEN_KEYS_MS = 150;
/** Enough for a page to fetch and compile all that it loads unasked. */
const SETTLING_MS = 3000;
const TIMEOUT_MS = 180_000;

/** Runs in the page: times, on the page's clock, the frame that shows each change. */
function installProbe(selectors) {
  const probe = (window.probe = { keyAt: 0, editableAt: 0, flips: [] });
  const afterNextFrame = (record) =>
    requestAnimationFrame(() => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => record(performance.now());
      port2.postMessage(null);
    });
  let editable = false;
  let problem = false;
  addEventListener('keydown', (event) => (probe.keyAt = event.timeStamp), true);
  new MutationObserver(() => {
    if (!editable && document.querySelector(selectors.editable)) {
      editable = true;
      afterNextFrame((now) => (probe.editableAt = now));
    }
    if (problem !== Boolean(document.querySelector(selectors.problem))) {
      problem = !problem;
      afterNextFrame((now) => probe.flips.push(now));
    }
  }).observe(document, { subtree: true, childList: true, attributes: true });
}

const waitForFlips = (page, count) =>
  page.waitForFunction((n) => probe.editableAt && probe.flips.length >= n, count, { polling: 50, timeout: TIMEOUT_MS });

/** Opens the agent in a new tab, and waits until its mistake is on screen and the user can type. */
async function visit(context, size, use) {
  const page = await context.newPage();
  const text = withBrokenUrl(agents[size]);
  page.setDefaultTimeout(TIMEOUT_MS);
  page.on('pageerror', (error) => console.error(`page error: ${error.message}`));
  await page.addInitScript(installProbe, driver.selectors);
  await page.addInitScript(driver.preload, driver.prepare?.(text) ?? text);
  await page.goto(link.url, { waitUntil: 'commit' });
  await waitForFlips(page, 1);
  return use(page).finally(() => page.close());
}

/** With a cold cache. */
async function firstVisit(size, use) {
  const context = await browser.newContext({ viewport: VIEWPORT });
  return visit(context, size, use).finally(() => context.close());
}

const usableMs = (page) => page.evaluate(() => Math.max(probe.editableAt, probe.flips[0]));

/** A profile on disk, since only that has a cache for compiled code. The untimed visits fill it. */
async function timeReturns(size) {
  using profile = mkdtempDisposableSync(join(tmpdir(), 'mcpform-bench-'));
  const context = await launchWithProfile(profile.path, VIEWPORT);
  try {
    await sampled(3, () => visit(context, size, () => sleep(SETTLING_MS)));
    return median(await sampled(Number(options.loads), () => sleep(500).then(() => visit(context, size, usableMs))));
  } finally {
    await context.close();
  }
}

async function timeLoads(size) {
  link.throttle(CABLE);
  const firstMs = median(await sampled(Number(options.loads), () => firstVisit(size, usableMs)));
  const returnMs = size === 'typical' ? await timeReturns(size) : undefined;
  link.throttle(null);
  return { firstMs, returnMs };
}

/** Real key presses that remove and restore the mistake in turn. The first two are warm-up. */
async function timeEdits(page) {
  await sleep(SETTLING_MS);
  await driver.placeCaret(page);
  const samples = await sampled(Number(options.edits) + 2, async (n) => {
    await sleep(PAUSE_BETWEEN_KEYS_MS);
    await page.keyboard.press(n % 2 ? 'x' : 'Backspace');
    await waitForFlips(page, n + 2);
    const { flips, keyAt } = await page.evaluate('probe');
    if (flips.length !== n + 2) throw new Error('the problem selector flickers: one key, several changes');
    return flips.at(-1) - keyAt;
  });
  return { p50Ms: median(samples.slice(2)), p95Ms: quantile(samples.slice(2), 0.95) };
}

const link = await openLink(target);
const browser = await launch();
try {
  // This untimed visit finds the files that the page needs, and compresses them.
  await firstVisit('small', () => sleep(SETTLING_MS));
  const report = {};
  for (const size of options.sizes.split(',')) {
    const loads = Number(options.loads) > 0 ? await timeLoads(size) : {};
    report[size] = { ...loads, ...(Number(options.edits) > 0 && (await firstVisit(size, timeEdits))) };
  }
  const files = Object.fromEntries([...link.assets].map(([path, asset]) => [path, asset.brotli.length]));
  const brotliBytes = Object.values(files).reduce((sum, bytes) => sum + bytes);
  console.log(JSON.stringify({ ...report, files, brotliBytes }, null, 2));
} finally {
  await browser.close();
  link.close();
}
