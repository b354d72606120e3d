/**
 * Runs in the page: stores a draft and asks for the first server's screen, as for a user who comes back to their work.
 * @param {string} text
 */
export function preload(text) {
  const context = {
    vaults: [],
    environment: null,
    tool_lists: {},
    variables: {},
    public: [],
    skipped: [],
    unattended: false,
  };
  const draft = {
    version: 1,
    saved_at: 0,
    files: [{ path: 'agent.yaml', text, opened: null }],
    current: 0,
    folder_listing: [],
    context,
  };
  localStorage.setItem('mcpform.draft.bench', JSON.stringify(draft));
  history.replaceState(null, '', '#/server/1');
}

/** Only the check adds or removes this row of the problem list. */
export const problem = '[data-rule="malformed-url"]';
