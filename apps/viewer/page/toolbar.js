// The bar along the top.

import {PLANES, PLANE_FACING, normalAxis} from './camera.js';
import {pressedIf, segments} from './controls.js';
import {h, icon, iconButton} from './dom.js';
import {showExport} from './exports.js';
import {fit, setLayout} from './navigate.js';
import {showHelp} from './shortcuts.js';
import {changed, hasDepth, showIf, state} from './store.js';

/**
 * @param {import('./dom.js').Icon} name
 * @param {string} label
 * @param {'panel' | 'bricks' | 'movie'} key
 */
function toggle(name, label, key) {
  const flip = () => {
    state[key] = !state[key];
    changed();
  };
  return pressedIf(iconButton(name, label, flip), () => state[key]);
}

export function toolbar() {
  const layout = segments(
    {label: 'Layout', get: () => state.layout, set: setLayout},
    {'2d': '2D', planes: 'Planes', '3d': '3D'},
  );
  const plane = segments(
    {
      label: 'Plane',
      get: () => PLANE_FACING[normalAxis(state.slice)],
      set: (name) => Object.assign(state.slice, PLANES[name]),
    },
    {xy: 'XY', xz: 'XZ', yz: 'YZ'},
  );
  return [
    h(
      'div',
      {class: 'title'},
      h('h1', {title: state.scene.layers[0].source}, state.scene.layers[0].name),
      toggle('panel', 'Side panel (P)', 'panel'),
    ),
    showIf(layout, hasDepth),
    showIf(plane, () => hasDepth() && state.layout === '2d'),
    h('div', {class: 'spacer'}),
    iconButton('fit', 'Fit the data (F)', fit),
    toggle('levels', 'Level-of-detail overlay (D)', 'bricks'),
    toggle('movie', 'Keyframes and movie', 'movie'),
    iconButton('help', 'Help (?)', showHelp),
    h('button', {class: 'primary', onclick: showExport}, icon('save'), 'Export'),
  ];
}
