import { problem } from './draft.js';

export { preload, prepare } from './draft.js';

export const selectors = { editable: 'main input[data-document]', problem };

/** @param {import('playwright-core').Page} page */
export async function placeCaret(page) {
  await page.getByLabel('Server URL').click();
  await page.keyboard.press('Home');
  await page.keyboard.press('ArrowRight');
}
