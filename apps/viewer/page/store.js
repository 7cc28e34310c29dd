// The page's state, and telling everything on screen when it changes.

import {AXES, PLANES, toVector} from './camera.js';
import {toast} from './dom.js';
import {ask, base} from './server.js';

/** @typedef {import('./types.js').Description} Description */
/** @typedef {import('./types.js').Resolved} Resolved */
/** @typedef {import('./types.js').Scene} Scene */
/** @typedef {import('./types.js').Start} Start */
/** @typedef {import('./types.js').State} State */

export const VOLUME_PANE = 3;

// All three are filled in by `load`.
export const state = /** @type {State} */ ({});
export const description = /** @type {Description} */ ({});
export const start = /** @type {Start} */ ({});

/**
 * @template T
 * @param {T} value
 * @returns {T}
 */
export const copy = (value) => JSON.parse(JSON.stringify(value));

/** @type {Map<() => void, Element>} */
const watchers = new Map();
let scheduled = false;

function notify() {
  scheduled = false;
  for (const [update, element] of watchers) {
    if (element.isConnected) update();
    else watchers.delete(update);
  }
}

/** Call after any edit of the state. The page catches up at the next screen refresh. */
export function changed() {
  if (!scheduled) requestAnimationFrame(notify);
  scheduled = true;
}

/**
 * Runs `update` after each change, for as long as the element is on the page.
 * @template {Element} E @param {E} element @param {() => void} update
 */
export function watch(element, update) {
  watchers.set(update, element);
  changed();
  return element;
}

/**
 * As `watch`, but only when `read` gives something new: for updates that cost more than reading.
 * @template {Element} E @param {E} element @param {() => unknown} read @param {() => void} update
 */
export function watchValue(element, read, update) {
  let last = '';
  return watch(element, () => {
    const now = JSON.stringify([read()]);
    if (now !== last) update();
    last = now;
  });
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {() => unknown} condition
 */
export const showIf = (element, condition) =>
  watch(element, () => element.toggleAttribute('hidden', !condition()));

/**
 * Takes the layers of a resolved scene, with an entry for each channel.
 * @param {Resolved} resolved
 */
function adoptLayers(resolved) {
  // The bounds stay those of the start, whichever layers are hidden later. Endless ones hold nulls.
  const {bounds} = start.description;
  const finite = bounds && Object.values(bounds).flat().every(Number.isFinite);
  Object.assign(description, resolved.description, {bounds: finite ? bounds : null});
  state.scene.layers = copy(resolved.scene.layers);
  state.scene.layers.forEach((layer, index) => {
    const listed = layer.channels;
    if (listed) {
      layer.channels = (description.layers[index].channels || []).map(
        (_, channel) =>
          listed.find((entry) => entry.channel === channel) || {channel, visible: false},
      );
    }
  });
}

export const modeInUse = () => (state.layout === '2d' ? 'slice' : state.mode);

let revisions = Promise.resolve();

/**
 * Makes an edit of the layers that the server must check or complete, such as an automatic window.
 * If it refuses, nothing changes.
 * @param {(scene: Scene) => void} edit
 */
export function revise(edit) {
  revisions = revisions
    .then(async () => {
      // Opacity, threshold and attenuation are chosen only for the mode that uses them.
      const scene = copy({...state.scene, mode: modeInUse()});
      edit(scene);
      const resolved = await ask('resolve', {scene});
      adoptLayers(resolved);
      state.scene.attenuation = resolved.scene.attenuation;
    })
    .catch(toast)
    .then(changed);
}

/**
 * Shows a whole scene, camera included.
 * @param {Resolved} resolved
 */
export function adopt(resolved) {
  const {scene} = resolved;
  const {azimuth, elevation, roll, fov, pixel_size: pixelSize} = scene;
  const sliced = scene.mode === 'slice';
  state.scene = copy(scene);
  adoptLayers(resolved);
  // Resolving has turned these into an index and visible channels, which they would override.
  if (clock() || !markTimePoints()) state.scene.time = 'auto';
  for (const {name, type} of description.layers.flatMap(({axes}) => axes || [])) {
    if (type === 'channel' && typeof state.scene.at === 'object') delete state.scene.at[name];
  }
  state.center = toVector(scene.center);
  state.layout = sliced ? '2d' : '3d';
  state.active = sliced ? 0 : VOLUME_PANE;
  state[sliced ? 'slice' : 'volume'] = {azimuth, elevation, roll, fov: sliced ? 0 : fov, pixelSize};
  if (!sliced) state.mode = scene.mode;
  changed();
}

/**
 * The state is kept for each tab, under this run's token.
 * @returns {Promise<boolean>}
 */
async function restore() {
  try {
    const saved = JSON.parse(sessionStorage.getItem(base) || 'null');
    if (!saved) return false;
    const resolved = await ask('resolve', {scene: saved.scene});
    Object.assign(state, saved);
    adoptLayers(resolved);
    return true;
  } catch (error) {
    toast(new Error(`The last view could not be restored. ${error}`));
    return false;
  }
}

/** Fetches the scene. Resolves to whether the view before a reload was restored. */
export async function load() {
  Object.assign(start, await ask('start', {}));
  const pixelSize = start.scene.pixel_size;
  Object.assign(state, {
    slice: {...PLANES.xy, fov: 0, pixelSize},
    volume: {azimuth: 25, elevation: 30, roll: 0, fov: 0, pixelSize},
    mode: 'mip',
    bricks: false,
    panel: innerWidth > 720,
    movie: false,
    keyframes: [],
  });
  adopt(start);
  // A browser may discard a hidden tab with no further event.
  for (const event of ['pagehide', 'visibilitychange']) {
    addEventListener(event, () => sessionStorage.setItem(base, JSON.stringify(state)));
  }
  return restore();
}

/** The first image or label layer, whose axes the sliders follow. */
export const firstGrid = () => description.layers.find((layer) => layer.levels);

/** The first layer that runs in time. */
export const clock = () =>
  description.layers.find(({axes}) =>
    (axes || []).some(({type, size}) => type === 'time' && size > 1),
  );

export const markTimePoints = () =>
  Math.max(...description.layers.map((layer) => layer.time_points || 0));

/**
 * The planes of the data along a world axis: where they begin, their spacing and their number.
 * @param {number} axis
 */
export function planesAlong(axis) {
  const grid = firstGrid();
  if (!grid || !grid.levels) {
    const [low, high] = description.bounds ? description.bounds[AXES[axis]] : [0, 0];
    return high > low ? {low, step: (high - low) / 200, count: 200} : {low, step: 1, count: 1};
  }
  const row = grid.to_world.slice(4 * axis, 4 * axis + 4);
  const shape = toVector(grid.levels[0].shape);
  const step = Math.max(...row.slice(0, 3).map(Math.abs));
  let middle = row[3],
    extent = 0;
  shape.forEach((size, i) => {
    middle += (row[i] * (size - 1)) / 2;
    extent += Math.abs(row[i]) * size;
  });
  return {low: middle - extent / 2, step, count: Math.round(extent / step)};
}

export const hasDepth = () => planesAlong(2).count > 1 || start.scene.mode !== 'slice';
