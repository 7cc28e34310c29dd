// The sliders under the stage, for the slice and for time and other axes, with playback.

import {AXES, normalAxis} from './camera.js';
import {menu, numberBox, track} from './controls.js';
import {h, iconButton, setIcon, setText} from './dom.js';
import {clamp, spellTime, symbol, toStep} from './format.js';
import {goToPlane, planeIndex} from './navigate.js';
import {panes, visiblePanes} from './pane.js';
import {
  changed,
  clock,
  description,
  firstGrid,
  markTimePoints,
  planesAlong,
  showIf,
  state,
  watch,
} from './store.js';

/**
 * @typedef {object} Axis
 * @property {string} label
 * @property {number} count
 * @property {() => number} get the index
 * @property {(index: number) => void} set
 * @property {() => string} position in the axis's unit
 * @property {() => boolean} shown
 */

/** Marks on their own show at every depth, until they are given one. */
const isSliced = () =>
  !!firstGrid() || state.scene.layers.some((layer) => typeof layer.mark_depth === 'number');

/** @param {number} axis @returns {Axis} */
function spaceAxis(axis) {
  const {step, count} = planesAlong(axis);
  return {
    label: AXES[axis],
    count,
    get: () => planeIndex(axis),
    set: (index) => goToPlane(axis, index),
    position: () =>
      description.unit ? `${toStep(state.center[axis], step / 2)} ${symbol(description.unit)}` : '',
    shown: () =>
      isSliced() &&
      visiblePanes().some((pane) => !pane.isVolume && normalAxis(pane.camera) === axis),
  };
}

/**
 * @param {string} name
 * @param {number} size
 * @param {number[] | null} times
 * @returns {Axis}
 */
function indexAxis(name, size, times) {
  const indexes = () => (typeof state.scene.at === 'object' && state.scene.at) || {};
  const get = () => indexes()[name] || 0;
  return {
    label: name,
    count: size,
    get,
    set: (index) => {
      state.scene.at = {...indexes(), [name]: clamp(index, 0, size - 1)};
      state.scene.time = 'auto';
    },
    position: () =>
      times && description.time_unit
        ? spellTime(times[get()], times[size - 1], description.time_unit)
        : '',
    shown: () => true,
  };
}

/** @type {Axis[]} */
let axes = [];

/** The time axis, else the slider nearest the bottom. */
export const mainAxis = () => axes.filter((axis) => axis.shown()).pop();

/** @type {{axis: Axis | null, rate: number, due: number, run: number}} */
export const playback = {axis: null, rate: 10, due: 0, run: 0};

/**
 * Steps on when it is time and the last step is on screen: a slow store slows it, and skips
 * nothing.
 */
function play(/** @type {Axis} */ axis, run = ++playback.run) {
  /** @type {number[] | null} the request of each pane that carried the last step */
  let awaited = [];
  const tick = (/** @type {number} */ now) => {
    if (playback.axis !== axis || playback.run !== run) return;
    const shown = visiblePanes();
    if (!axis.shown() || shown.some((pane) => pane.error && pane.failedId === pane.id))
      return togglePlayback(axis);
    const ids = awaited || (awaited = panes.map((pane) => pane.id));
    if (now >= playback.due && shown.every((pane) => pane.hasShown(ids[pane.index] || 0))) {
      axis.set((axis.get() + 1) % axis.count);
      playback.due = Math.max(playback.due + 1000 / playback.rate, now + 500 / playback.rate);
      awaited = null;
      changed();
    }
    requestAnimationFrame(tick);
  };
  playback.due = performance.now();
  requestAnimationFrame(tick);
}

/** @param {Axis | undefined} axis */
export function togglePlayback(axis) {
  playback.axis = !axis || playback.axis === axis ? null : axis;
  if (playback.axis) play(playback.axis);
  changed();
}

/** @param {Axis} axis */
function sliderRow(axis) {
  const last = axis.count - 1,
    position = h('span', {class: 'position'});
  const binding = {
    label: `${axis.label} index`,
    get: axis.get,
    set: (/** @type {number} */ index) => axis.set(Math.round(index)),
  };
  const button = iconButton('play', `Play ${axis.label}`, () => togglePlayback(axis));
  const rate = menu(
    {
      label: 'Playback speed',
      get: () => playback.rate,
      set: (value) => (playback.rate = Number(value)),
    },
    ['1', '2', '5', '10', '20', '30', '60'],
    (value) => `${value} fps`,
  );
  const element = h(
    'div',
    {class: 'slider-row'},
    button,
    h('b', {class: `axis-${AXES.includes(axis.label) ? axis.label : 'other'}`}, axis.label),
    track(binding, {low: 0, high: last, step: 1}),
    numberBox(binding, 0, last),
    h('span', {class: 'count'}, `/ ${last}`),
    h(
      'div',
      {},
      showIf(position, () => playback.axis !== axis),
      showIf(rate, () => playback.axis === axis),
    ),
  );
  return watch(showIf(element, axis.shown), () => {
    setIcon(button, playback.axis === axis ? 'pause' : 'play');
    setText(position, axis.position());
  });
}

/** Marks can run in time with no image that does. */
function timeAxis() {
  const layer = clock();
  const axis = layer && (layer.axes || []).find(({type}) => type === 'time');
  if (layer && axis) return indexAxis(axis.name, axis.size, layer.times);
  return indexAxis('t', markTimePoints(), null);
}

export function sliderRows() {
  const grid = firstGrid();
  const others = ((grid && grid.axes) || []).filter(({type}) => type === 'other');
  axes = [
    ...[0, 1, 2].map(spaceAxis),
    ...others.map(({name, size}) => indexAxis(name, size, null)),
    timeAxis(),
  ].filter(({count}) => count > 1);
  return axes.map(sliderRow);
}
