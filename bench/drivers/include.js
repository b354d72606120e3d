// The mistake is in the server name of a toolset that 100 of 500 agents include, so only their checks can find it.
import { SHARED, repository } from '../repository.js';
import { inFolder, stored } from './draft.js';

export { preload } from './draft.js';
export { placeCaret } from './source.js';

export const selectors = { editable: '.cm-line', problem: '[data-rule="dangling-toolset"]' };

export function prepare() {
  const { [SHARED]: text, ...others } = repository(500);
  return stored(inFolder({ [SHARED]: text.replace(': s0', ': xs0'), ...others }), '#/');
}
