// What lies under the pointer.

import {pointAt, toVector} from './camera.js';
import {toast} from './dom.js';
import {clamp} from './format.js';
import {ask} from './server.js';
import {changed, state} from './store.js';

/** @typedef {import('./pane.js').Pane} Pane */
/** @typedef {import('./types.js').Picked} Picked */

/** @type {{pane: Pane | null, place: number[], picked: Picked | null}} */
export const pointer = {pane: null, place: [], picked: null};

/**
 * @param {Pane} pane
 * @param {number[]} place from the middle
 * @returns {Promise<Picked>}
 */
async function pick(pane, place) {
  const [column, row] = pane.size.map((size, side) =>
    clamp(Math.floor(place[side] + size / 2), 0, size - 1),
  );
  return (await ask('pick', {scene: pane.scene, column, row})).pick;
}

/** @param {Pane | null} pane @param {number[]} place */
export function hover(pane, place) {
  if (pane !== pointer.pane) pointer.picked = null;
  Object.assign(pointer, {pane, place});
  changed();
}

let asking = false,
  asked = '';

/** Keeps `pointer.picked` up to date, one question at a time, and never while frames are due. */
export async function refreshPick() {
  const {pane, place} = pointer;
  if (!pane || asking) return;
  const question = JSON.stringify([pane.index, pane.id, place]);
  if (question === asked) return;
  if (!pane.settled) {
    pointer.picked = null;
    return;
  }
  asking = true;
  asked = question;
  // A failed read is already shown on the pane.
  const picked = await pick(pane, place).catch(() => null);
  if (pointer.pane === pane) pointer.picked = picked;
  asking = false;
  changed();
}

/**
 * Highlights the label at a place. Clicking it again, or the background, clears the highlight.
 * @param {Pane} pane
 * @param {number[]} place
 * @param {boolean} adding to those already highlighted
 */
export function highlightAt(pane, place, adding) {
  const layers = () =>
    state.scene.layers.filter((layer) => layer.kind === 'labels' && layer.visible);
  if (!layers().length) return;
  pick(pane, place)
    .then(({labels}) => {
      for (const layer of layers()) {
        const id = labels[layer.name] || '0';
        /** @type {string[]} */
        const before = Array.isArray(layer.label_highlight) ? layer.label_highlight : [];
        const kept = adding ? before.filter((other) => other !== id) : [];
        const clears = id === '0' || (before.includes(id) && (adding || before.length === 1));
        layer.label_highlight = clears ? kept : [...kept, id];
      }
      changed();
    })
    .catch(toast);
}

/**
 * In 3D, on what was drawn there.
 * @param {Pane} pane
 * @param {number[]} place
 */
export async function centerOn(pane, place) {
  const picked = pane.isVolume ? await pick(pane, place).catch(toast) : null;
  state.center =
    picked && picked.world ? toVector(picked.world) : pointAt(pane.camera, place[0], place[1]);
  changed();
}
