// All that the Rust app asks of JavaScript. It is a global because the two bundles get their hashed names separately.
import * as disk from './disk';
import { fetchExtra } from './extras';
import { guardGestures } from './gestures';
import { steerTables } from './grid';
import * as handles from './handles';
import { SourcePane, loadEditor } from './pane';
import { showRescue } from './rescue';

const nearby = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!target.isConnected) nearby.unobserve(target);
      else if (isIntersecting && target instanceof HTMLElement) {
        target.click();
        // Observing anew reports it again if it is still near.
        nearby.unobserve(target);
        nearby.observe(target);
      }
    }
  },
  { rootMargin: '600px', scrollMargin: '600px' } as IntersectionObserverInit,
);

/** Presses a "show more" button as it scrolls into reach. */
function clickWhenNear(button: HTMLElement): void {
  nearby.observe(button);
}

function scrollNear(element: HTMLElement): void {
  element.scrollIntoView({ block: 'nearest' });
}

guardGestures();
steerTables();
Object.assign(globalThis, {
  mcpform: { SourcePane, loadEditor, showRescue, clickWhenNear, scrollNear, fetchExtra, ...disk, ...handles },
});

if (typeof WebAssembly === 'undefined') {
  document
    .getElementById('starting')
    ?.replaceChildren('mcpform needs WebAssembly, which this browser lacks or has turned off.');
}
