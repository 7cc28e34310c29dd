// What is drawn over a pane: its name, scale bar, axis gizmo, cross-hair and error.

import {AXES, PLANES, PLANE_FACING, basis, normalAxis} from './camera.js';
import {h, icon, setText, svg} from './dom.js';
import {roundLength} from './format.js';
import {changed, description, firstGrid, showIf, state, watch, watchValue} from './store.js';

/** @typedef {import('./pane.js').Pane} Pane */

/** @param {Pane} pane */
function scaleBar(pane) {
  const label = h('span'),
    bar = h('i');
  const element = h('div', {class: 'scale-bar'}, label, bar);
  showIf(element, () => state.scene.scale_bar !== true);
  return watch(element, () => {
    const perPixel = pane.camera.pixelSize * devicePixelRatio;
    const round = roundLength(130 * perPixel, description.unit || (firstGrid() ? 'px' : ''));
    setText(label, round.label);
    bar.style.width = `${round.length / perPixel}px`;
  });
}

/**
 * In 3D, a click on an axis looks along it.
 * @param {Pane} pane
 */
function gizmo(pane) {
  const element = svg('svg', {class: 'gizmo', viewBox: '-40 -40 80 80'});
  const draw = () => {
    const {right, down, forward} = basis(pane.camera);
    const farthestFirst = [0, 1, 2].sort((a, b) => forward[b] - forward[a]);
    element.replaceChildren(
      ...farthestFirst
        .filter((axis) => Math.abs(forward[axis]) < 1)
        .map((axis) => {
          const x = right[axis] * 28,
            y = down[axis] * 28;
          const onclick = () => {
            Object.assign(pane.lens, PLANES[PLANE_FACING[axis]]);
            changed();
          };
          const acts = pane.isVolume ? {class: 'interactive', onclick} : {};
          return svg(
            'g',
            {class: `axis-${AXES[axis]}`},
            svg('line', {x2: x, y2: y}),
            svg(
              'g',
              acts,
              svg('circle', {cx: x, cy: y, r: 8}),
              svg('text', {x, y}, AXES[axis].toUpperCase()),
            ),
          );
        }),
    );
  };
  return watchValue(element, () => basis(pane.camera), draw);
}

/**
 * Where the other two planes cut this one.
 * @param {Pane} pane
 */
function crosshair(pane) {
  const [across, down] = [
    ['x', 'y'],
    ['z', 'y'],
    ['x', 'z'],
  ][pane.index];
  const element = h(
    'div',
    {class: 'crosshair'},
    h('i', {class: `axis-${across}`}),
    h('i', {class: `axis-${down}`}),
  );
  return showIf(element, () => state.layout === 'planes');
}

/** @param {Pane} pane */
function name(pane) {
  const element = h('div', {class: 'pane-name'});
  showIf(element, () => state.layout === 'planes');
  return watch(element, () =>
    setText(
      element,
      pane.isVolume ? '3D' : (PLANE_FACING[normalAxis(pane.camera)] || '').toUpperCase(),
    ),
  );
}

/**
 * Hatches the whole pane, so that what is missing cannot pass for dark data.
 * @param {Pane} pane
 */
function failure(pane) {
  const message = h('p');
  const element = h(
    'div',
    {class: 'failure'},
    h(
      'div',
      {class: 'interactive', role: 'alert'},
      icon('alert'),
      h('div', {}, h('strong', {}, 'This view could not be drawn in full'), message),
      h('button', {onclick: () => pane.resend()}, 'Try again'),
    ),
  );
  showIf(element, () => pane.error);
  return watch(element, () => setText(message, pane.error));
}

/** @param {Pane} pane */
export function overlays(pane) {
  const parts = [name(pane), scaleBar(pane), gizmo(pane), failure(pane)];
  return pane.isVolume ? parts : [crosshair(pane), ...parts];
}
