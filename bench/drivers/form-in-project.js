import { repository } from '../repository.js';
import { inFolder, stored } from './draft.js';

export { placeCaret, preload, selectors } from './form.js';

/** @param {string} text */
export const prepare = (text) => stored(inFolder({ 'agents/agent.yaml': text, ...repository(500) }), '#/server/1');
