import { problem } from './draft.js';

export { placeCaret } from '../peers/codemirror/driver.js';
export { preload, prepare } from './draft.js';

export const selectors = { editable: '.cm-line', problem };
