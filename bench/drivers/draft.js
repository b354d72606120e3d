/**
 * What a user who comes back to their work has stored. The first file is the one on show.
 * @param {Record<string, string>} texts by path
 * @param {string} route
 */
export function stored(texts, route) {
  const context = {
    vaults: [],
    environment: null,
    tool_lists: {},
    variables: {},
    public: [],
    skipped: [],
    unattended: false,
  };
  const files = Object.entries(texts).map(([path, text]) => ({ path, text, opened: null }));
  const folder_listing = Object.keys(texts).filter((path) => path.includes('/'));
  return { route, draft: JSON.stringify({ version: 1, saved_at: 0, files, current: 0, folder_listing, context }) };
}

/** @type {(texts: Record<string, string>) => Record<string, string>} */
export const inFolder = (texts) =>
  Object.fromEntries(Object.entries(texts).map(([path, text]) => [`acme/${path}`, text]));

/** @param {string} text */
export const prepare = (text) => stored({ 'agent.yaml': text }, '#/server/1');

/**
 * Runs in the page.
 * @param {{ route: string, draft: string }} work
 */
export function preload({ route, draft }) {
  localStorage.setItem('mcpform.draft.bench', draft);
  history.replaceState(null, '', route);
}

/** Only the check adds or removes this row of the problem list. */
export const problem = '[data-rule="malformed-url"]';
