// The side panel's sections for the whole scene: rendering, clipping and quality.

import {AXES, basis, dot} from './camera.js';
import {drawsVolumeAs} from './channel.js';
import {
  bind,
  checkbox,
  menu,
  optionRow,
  row,
  section,
  segments,
  slider,
  span,
  track,
} from './controls.js';
import {h, icon, iconButton} from './dom.js';
import {activePane} from './pane.js';
import {
  changed,
  description,
  firstGrid,
  hasDepth,
  modeInUse,
  revise,
  showIf,
  state,
  watchValue,
} from './store.js';

const MAX_CLIP_PLANES = 6;

/** @type {Record<string, string>} */
const MODE_NAMES = {
  mip: 'Maximum',
  'attenuated-mip': 'Attenuated maximum',
  minip: 'Minimum',
  mean: 'Mean',
  iso: 'Surface',
  composite: 'Composite',
};

const scene = () => state.scene;
const showsVolume = () => state.layout !== '2d';

export const volumeModes = () => optionRow('mode').choices.filter((mode) => mode !== 'slice');

/** @param {Record<string, number[]>} bounds */
const diagonalOf = (bounds) => Math.hypot(...AXES.map((axis) => bounds[axis][1] - bounds[axis][0]));

export function rendering() {
  const mode = bind(() => state, 'mode');
  const element = section(
    '3D view',
    true,
    row(
      mode,
      menu(mode, volumeModes(), (name) => MODE_NAMES[name] || name),
    ),
    showIf(slider(bind(scene, 'attenuation'), {low: 0.001, high: 1, log: true}), () =>
      drawsVolumeAs('attenuated-mip'),
    ),
    slider(
      bind(() => state.volume, 'fov', 'Perspective'),
      {low: 0, high: 90, step: 1},
    ),
    showIf(checkbox(bind(scene, 'shading')), () => drawsVolumeAs('composite')),
  );
  watchValue(element, modeInUse, () => {
    if (['attenuated-mip', 'iso', 'composite'].includes(modeInUse())) revise(() => {});
  });
  return showIf(element, showsVolume);
}

/**
 * A handle at the data's edge leaves that side open.
 * @param {string} axis
 * @param {number[]} edges
 */
function boxSide(axis, [low, high]) {
  const box = () => (typeof scene().clip_box === 'object' && scene().clip_box) || {};
  const slack = (high - low) / 2000;
  return span(
    {
      label: `Keep ${axis}`,
      get: () =>
        [low, high].map((edge, end) => {
          const side = (box()[axis] || [])[end];
          return typeof side === 'number' ? side : edge;
        }),
      set: ([from, to]) => {
        const next = {...box(), [axis]: [from, to]};
        if (from <= low + slack && to >= high - slack) delete next[axis];
        scene().clip_box = Object.keys(next).length ? next : 'none';
      },
    },
    {low, high},
  );
}

/** @param {Record<string, number[]>} bounds */
function slab(bounds) {
  const whole = diagonalOf(bounds),
    binding = bind(scene, 'slab');
  const set = (/** @type {number} */ value) => binding.set(value >= whole * 0.99 ? 'none' : value);
  return showIf(
    slider({...binding, set}, {low: whole / 1000, high: whole, log: true}),
    showsVolume,
  );
}

/** @returns {number[][]} each a normal and a distance */
const clipPlanes = () => (Array.isArray(scene().clip_plane) ? scene().clip_plane : []);

/** @param {number[][]} planes */
function setClipPlanes(planes) {
  scene().clip_plane = planes;
  changed();
}

/** @param {Record<string, number[]>} bounds */
function planeList(bounds) {
  const list = h('div', {class: 'body'});
  const planeRow = (/** @type {number[]} */ plane, /** @type {number} */ index) => {
    const [low, high] = [Math.min, Math.max].map((pick) =>
      AXES.reduce((sum, axis, i) => sum + pick(...bounds[axis].map((edge) => edge * plane[i])), 0),
    );
    const depth = {
      label: `Plane ${index + 1}`,
      get: () => (100 * (high - clipPlanes()[index][3])) / (high - low),
      set: (/** @type {number} */ cut) =>
        (clipPlanes()[index][3] = high - ((high - low) * cut) / 100),
    };
    return row(
      depth,
      track(depth, {low: 0, high: 100}),
      iconButton('close', `Remove plane ${index + 1}`, () =>
        setClipPlanes(clipPlanes().filter((_, i) => i !== index)),
      ),
    );
  };
  return watchValue(
    list,
    () => clipPlanes().map((plane) => plane.slice(0, 3)),
    () => list.replaceChildren(...clipPlanes().map(planeRow)),
  );
}

function cutAwayFront() {
  const normal = basis(activePane().camera).forward.map((value) => -value);
  setClipPlanes([...clipPlanes(), [...normal, dot(normal, state.center)]]);
}

export function clipping() {
  const {bounds} = description;
  if (!bounds || !hasDepth()) return null;
  const cut = h(
    'button',
    {onclick: cutAwayFront, title: 'Add a plane through the centre that faces you'},
    icon('plus'),
    'Cut away the front',
  );
  return section(
    'Clipping',
    false,
    ...AXES.map((axis) => boxSide(axis, bounds[axis])),
    slab(bounds),
    planeList(bounds),
    showIf(cut, () => activePane().isVolume && clipPlanes().length < MAX_CLIP_PLANES),
  );
}

export function quality() {
  const grid = firstGrid();
  if (!grid || !grid.levels) return null;
  const interpolation = bind(scene, 'interpolation', 'Sampling'),
    level = bind(scene, 'level');
  const {low, high} = optionRow('steps_per_voxel');
  return section(
    'Quality',
    false,
    row(interpolation, segments(interpolation, {linear: 'Linear', nearest: 'Nearest'})),
    row(
      level,
      menu({...level, set: (value) => level.set(value === 'auto' ? value : Number(value))}, [
        'auto',
        ...grid.levels.map((_, index) => String(index)),
      ]),
    ),
    slider(bind(scene, 'lod_bias', 'Level bias'), {low: 0.25, high: 8, log: true}),
    showIf(
      slider(bind(scene, 'steps_per_voxel', 'Ray steps'), {low, high, log: true}),
      showsVolume,
    ),
    slider(bind(scene, 'supersample'), {low: 1, high: optionRow('supersample').high, step: 1}),
    checkbox(bind(scene, 'level_blend', 'Blend between levels')),
  );
}
