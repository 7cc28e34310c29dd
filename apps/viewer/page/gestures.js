// Mouse, trackpad and touch on a pane.

import {clamp} from './format.js';
import {orbit, pan, stepSlice, zoom} from './navigate.js';
import {centerOn, highlightAt, hover} from './picking.js';
import {changed, state} from './store.js';

/** @typedef {import('./pane.js').Pane} Pane */

const CLICK_PIXELS = 4,
  WHEEL_LINE_PIXELS = 33,
  WHEEL_PIXELS_PER_SLICE = 40;

/**
 * The middle of the pointers, and how far apart they are.
 * @param {number[][]} places
 */
function spread([first, second = first]) {
  return {
    middle: first.map((value, side) => Math.round((value + second[side]) / 2)),
    distance: Math.hypot(first[0] - second[0], first[1] - second[1]),
  };
}

/** @param {Pane} pane */
function attachPointers(pane) {
  const {element} = pane;
  /** @type {Map<number, number[]>} */
  const pointers = new Map();
  let travelled = 0;

  element.addEventListener('pointerdown', (event) => {
    if (/** @type {Element} */ (event.target).closest('.interactive')) return;
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pane.locate(event));
    travelled = pointers.size > 1 ? Infinity : 0;
    state.active = pane.index;
    changed();
  });

  element.addEventListener('pointermove', (event) => {
    if (!pointers.has(event.pointerId)) return hover(pane, pane.locate(event));
    const before = spread([...pointers.values()]);
    const after = spread([...pointers.set(event.pointerId, pane.locate(event)).values()]);
    const [x, y] = after.middle.map((value, side) => value - before.middle[side]);
    travelled += Math.hypot(x, y) / devicePixelRatio;
    const plain = pointers.size === 1 && event.buttons === 1 && !event.shiftKey;
    const turns = pane.isVolume || (event.altKey && state.layout === '2d');
    if (plain && turns) orbit(pane, x, y);
    else pan(pane, x, y);
    if (before.distance && after.distance)
      zoom(pane, after.distance / before.distance, after.middle);
  });

  element.addEventListener('pointerup', (event) => {
    if (!pointers.has(event.pointerId) || travelled > CLICK_PIXELS) return;
    if (event.button === 0) highlightAt(pane, pane.locate(event), event.shiftKey);
    if (event.button === 2) centerOn(pane, pane.locate(event));
  });
  element.addEventListener('lostpointercapture', (event) => pointers.delete(event.pointerId));
  element.addEventListener('pointerleave', () => hover(null, []));
  element.addEventListener('contextmenu', (event) => event.preventDefault());
}

/** @param {Pane} pane */
function attachWheel(pane) {
  let scrolled = 0;
  pane.element.addEventListener(
    'wheel',
    (event) => {
      event.preventDefault();
      // With Shift held, browsers turn the wheel sideways.
      const delta = event.deltaY || (event.shiftKey ? event.deltaX : 0);
      const pixels = delta * (event.deltaMode ? WHEEL_LINE_PIXELS : 1);
      if (event.shiftKey || event.altKey) {
        scrolled += clamp(pixels / WHEEL_PIXELS_PER_SLICE, -1, 1);
        if (Math.trunc(scrolled)) stepSlice(pane, Math.trunc(scrolled));
        scrolled %= 1;
      } else {
        // A pinch on a trackpad arrives as small turns with Ctrl held.
        const doublings = clamp(-pixels / (event.ctrlKey ? 70 : 350), -0.5, 0.5);
        zoom(pane, 2 ** doublings, pane.locate(event));
      }
    },
    {passive: false},
  );
}

/** @param {Pane} pane */
export function attachGestures(pane) {
  attachPointers(pane);
  attachWheel(pane);
}
