// node measure.js <dist folder | http://127.0.0.1:port/> <driver.js> [options]
// Prints JSON. See docs/performance.md for the driver contract and what each number means.
import { loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { agents, withBrokenUrl } from './agents.js';
import { launch } from './browser.js';
import { openLink } from './link.js';

const { positionals, values: options } = parseArgs({
  allowPositionals: true,
  options: {
    sizes: { type: 'string', default: 'small,typical,large' },
    loads: { type: 'string', default: '5' },
    edits: { type: 'string', default: '40' },
    screenshot: { type: 'string' },
  },
});
if (positionals.length !== 2) throw new Error('usage: node measure.js <dist folder | URL> <driver.js>');
const [target, driverPath] = positionals;
const driver = await import(pathToFileURL(driverPath));

const CABLE = { mbit: 10, rttMs: 40 };
const PAUSE_BETWEEN_KEYS_MS = 150;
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
  page.waitForFunction((n) => probe.flips.length >= n, count, { polling: 50, timeout: TIMEOUT_MS });

/** Opens the agent in a fresh profile (cold cache) and waits until its mistake is on screen. */
async function withPage(size, use) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 } });
  try {
    const page = await context.newPage();
    page.setDefaultTimeout(TIMEOUT_MS);
    page.on('pageerror', (error) => console.error(`page error: ${error.message}`));
    await page.addInitScript(installProbe, driver.selectors);
    await page.addInitScript(driver.preload, withBrokenUrl(agents[size]));
    await page.goto(link.url, { waitUntil: 'commit' });
    await waitForFlips(page, 1);
    return await use(page);
  } finally {
    await context.close();
  }
}

function quantile(samples, q) {
  const sorted = samples.toSorted((a, b) => a - b);
  return Math.round(sorted[Math.ceil(q * sorted.length) - 1]);
}

async function timeLoads(size, shape) {
  link.throttle(shape);
  const runs = [];
  while (runs.length < Number(options.loads)) runs.push(await withPage(size, (page) => page.evaluate('probe')));
  link.throttle(null);
  const usable = runs.map((run) => run.flips[0]);
  return {
    editableMs: quantile(
      runs.map((run) => run.editableAt),
      0.5,
    ),
    usableMs: quantile(usable, 0.5),
    usableSamples: usable.map(Math.round),
  };
}

/** CPU time of the page's main thread, which a busy machine disturbs less than wall time. */
async function mainThreadClock(page) {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  return async () => {
    const { metrics } = await session.send('Performance.getMetrics');
    return metrics.find((metric) => metric.name === 'TaskDuration').value * 1000;
  };
}

/** Real key presses that remove and restore the mistake in turn. The first two are warm-up. */
async function timeEdits(page) {
  await driver.placeCaret(page);
  const cpuMs = await mainThreadClock(page);
  const samples = [];
  const cpuSamples = [];
  for (let n = 0; n < Number(options.edits) + 2; n++) {
    await sleep(PAUSE_BETWEEN_KEYS_MS);
    const cpuBefore = await cpuMs();
    await page.keyboard.press(n % 2 ? 'x' : 'Backspace');
    await waitForFlips(page, n + 2);
    const { flips, keyAt } = await page.evaluate('probe');
    if (flips.length !== n + 2) throw new Error('the problem selector flickers: one key, several changes');
    if (n < 2) continue;
    samples.push(flips.at(-1) - keyAt);
    cpuSamples.push((await cpuMs()) - cpuBefore);
  }
  const domNodes = await page.evaluate(() => document.querySelectorAll('*').length);
  return {
    p50Ms: quantile(samples, 0.5),
    p95Ms: quantile(samples, 0.95),
    mainThreadCpuMs: quantile(cpuSamples, 0.5),
    domNodes,
    samples: samples.map(Math.round),
  };
}

const link = await openLink(target);
const browser = await launch();
try {
  // Untimed first visit: it finds the files the page needs and compresses them.
  await withPage('small', async (page) => {
    await sleep(1000);
    if (options.screenshot) await page.screenshot({ path: options.screenshot });
  });
  const files = [...link.assets].map(([path, asset]) => ({ path, brotli: asset.brotli.length, raw: asset.rawBytes }));
  const brotliBytes = files.reduce((sum, file) => sum + file.brotli, 0);
  const report = { target, driver: driverPath, chromium: browser.version(), brotliBytes, files };
  for (const size of options.sizes.split(',')) {
    report[size] = {
      unthrottled: await timeLoads(size, null),
      throttled: await timeLoads(size, CABLE),
      edit: await withPage(size, timeEdits),
      loadAverage: loadavg()[0],
    };
  }
  console.log(JSON.stringify(report, null, 2));
} finally {
  await browser.close();
  link.close();
}
