// The ways that the view moves, whatever input asks for them.

import {
  AXES,
  along,
  basis,
  fittingPixelSize,
  normalAxis,
  pointAt,
  sineAndCosine,
  toVector,
} from './camera.js';
import {byId} from './dom.js';
import {clamp} from './format.js';
import {activePane, panes, visiblePanes} from './pane.js';
import {VOLUME_PANE, changed, description, hasDepth, planesAlong, start, state} from './store.js';

/** @typedef {import('./pane.js').Pane} Pane */

/**
 * Drags the picture by device pixels.
 * @param {Pane} pane
 * @param {number} x
 * @param {number} y
 */
export function pan(pane, x, y) {
  state.center = pointAt(pane.camera, -x, -y);
  changed();
}

/**
 * Magnifies about a place, given from the middle.
 * @param {Pane} pane
 * @param {number} factor
 */
export function zoom(pane, factor, place = [0, 0]) {
  const [x, y] = place;
  const before = pane.lens.pixelSize,
    first = start.scene.pixel_size;
  const widest = description.bounds ? Math.max(...extent()) / 16 : first * 1e4;
  const finest = Math.min(...[0, 1].map((axis) => planesAlong(axis).step), first) / 1e4;
  const after = clamp(before / factor, Math.min(finest, before), Math.max(widest, first, before));
  state.center = pointAt(pane.camera, x * (1 - after / before), y * (1 - after / before));
  pane.lens.pixelSize = after;
  changed();
}

/**
 * Turns the near side with the pointer.
 * @param {Pane} pane
 * @param {number} x
 * @param {number} y
 */
export function orbit(pane, x, y) {
  const {lens} = pane;
  const degrees = 0.3 / devicePixelRatio;
  const [sine, cosine] = sineAndCosine(lens.roll);
  const upright = sineAndCosine(lens.elevation)[1] < 0 ? -1 : 1;
  // Angles are not wrapped, so that keyframes turn the way that the hand did.
  const tidy = (/** @type {number} */ angle) => Math.round(angle * 100) / 100;
  lens.azimuth = tidy(lens.azimuth + upright * (x * cosine - y * sine) * degrees);
  lens.elevation = tidy(lens.elevation + (x * sine + y * cosine) * degrees);
  changed();
}

/**
 * The stored plane nearest to the centre.
 * @param {number} axis
 */
export function planeIndex(axis) {
  const {low, step, count} = planesAlong(axis);
  return clamp(Math.floor((state.center[axis] - low) / step), 0, count - 1);
}

/** @param {number} axis @param {number} index */
export function goToPlane(axis, index) {
  const {low, step, count} = planesAlong(axis);
  state.center[axis] = low + (clamp(index, 0, count - 1) + 0.5) * step;
  changed();
}

/**
 * Moves through the slices that a pane shows.
 * @param {Pane} pane
 * @param {number} steps
 */
export function stepSlice(pane, steps) {
  const axis = normalAxis(pane.camera);
  if (axis >= 0) return goToPlane(axis, planeIndex(axis) + steps);
  const step = Math.min(...[0, 1, 2].map((each) => planesAlong(each).step));
  state.center = along(state.center, basis(pane.camera).forward, steps * step);
  changed();
}

const bounds = () => AXES.map((axis) => (description.bounds ? description.bounds[axis] : [0, 0]));
const extent = () => bounds().map(([low, high]) => high - low);

/** Sizes the data to the stage, in the layouts that are not showing too. */
export function fitZoom() {
  const {clientWidth, clientHeight} = byId('stage');
  const share = state.layout === 'planes' ? panes[0].shrink / 2 : 1;
  const size = [clientWidth, clientHeight].map(
    (side) => Math.max(side, 1) * devicePixelRatio * share * 0.94,
  );
  const slices = state.layout === 'planes' ? panes.slice(0, VOLUME_PANE) : [panes[0]];
  for (const group of [slices, [panes[VOLUME_PANE]]]) {
    const fitted = Math.max(...group.map((pane) => fittingPixelSize(pane.camera, size, extent())));
    group[0].lens.pixelSize = fitted || start.scene.pixel_size;
  }
  changed();
}

/** Shows all of the data, and stays on the same slice. */
export function fit() {
  const kept = state.layout === '2d' ? normalAxis(state.slice) : -1;
  const middle = description.bounds
    ? bounds().map(([low, high]) => (low + high) / 2)
    : toVector(start.scene.center);
  state.center = middle.map((value, axis) => (axis === kept ? state.center[axis] : value));
  fitZoom();
}

/** @param {import('./types.js').State['layout']} layout */
export function setLayout(layout) {
  if (layout !== '2d' && !hasDepth()) return;
  state.layout = layout;
  if (!activePane().visible) state.active = visiblePanes()[0].index;
  changed();
}
