/** Runs in the page: from an input event to the end of the first frame in which the page has changed. */
export function installProbe() {
  window.probe = {};
  const instantiate = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = async (...args) => {
    const result = await instantiate(...args);
    window.wasmMemory ??= result.instance.exports.memory;
    return result;
  };
  for (const type of ['keydown', 'click', 'change'])
    addEventListener(type, (event) => (probe.start ??= event.timeStamp), true);
  new MutationObserver(() => {
    const own = probe;
    if (own.start) requestAnimationFrame(() => setTimeout(() => (own.ms ??= performance.now() - own.start)));
  }).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
}

/**
 * @param {import('playwright-core').Page} page
 * @param {() => Promise<unknown>} action
 * @returns {Promise<number>}
 */
export async function timed(page, action) {
  await page.waitForTimeout(500);
  await page.evaluate(() => (window.probe = {}));
  await action();
  return Math.round(await (await page.waitForFunction(() => probe.ms)).jsonValue());
}
