// The bar along the bottom: what is under the pointer, and how loading goes.

import {AXES, pointAt, toVector} from './camera.js';
import {h, setText} from './dom.js';
import {short, symbol, toStep} from './format.js';
import {visiblePanes} from './pane.js';
import {pointer, refreshPick} from './picking.js';
import {description, hasDepth, state, watch, watchValue} from './store.js';

/** @typedef {import('./server.js').FrameSocket} FrameSocket */
/** @typedef {import('./types.js').Picked} Picked */

/** The names of the channels that a pick gives values of, in its order. */
function shownChannels() {
  return state.scene.layers.flatMap((layer, index) =>
    (layer.visible && layer.channels ? layer.channels : [])
      .filter((style) => style.visible)
      .map(
        ({channel}) =>
          (description.layers[index].channels || [])[channel].name || `Channel ${channel}`,
      ),
  );
}

/** @param {Picked} picked @returns {string[][]} */
function pickedFacts({values, labels, marks}) {
  const names = shownChannels(),
    [mark] = marks;
  return [
    ...values.flatMap((value, index) => (value === null ? [] : [[names[index], short(value, 5)]])),
    ...Object.entries(labels)
      .filter(([, id]) => id !== '0')
      .map(([name, id]) => [name, `#${id}`]),
    ...(mark ? Object.entries({mark: mark.id || mark.row, ...mark.fields}) : [])
      .filter(([name]) => !AXES.includes(name))
      .map(([name, value]) => [name, typeof value === 'number' ? short(value, 6) : String(value)]),
  ];
}

/** @returns {string[][]} names and values */
function facts() {
  const {pane, place, picked} = pointer;
  if (!pane) return [];
  const {camera} = pane;
  const world =
    picked && picked.world && pane.isVolume
      ? toVector(picked.world)
      : pointAt(camera, place[0], place[1]);
  const position = AXES.slice(0, hasDepth() ? 3 : 2).map((axis, i) => [
    axis,
    `${toStep(world[i], camera.pixelSize)} ${symbol(description.unit)}`.trim(),
  ]);
  return [...position, ...(picked ? pickedFacts(picked) : [])];
}

export function readout() {
  const element = watch(h('div', {id: 'readout'}), refreshPick);
  return watchValue(element, facts, () =>
    element.replaceChildren(
      ...facts().map(([name, value]) => h('span', {}, h('small', {}, name), ' ', value)),
    ),
  );
}

/**
 * @param {FrameSocket} socket
 * @returns {[string, string]} a state and its words
 */
function progress(socket) {
  if (!socket.connected) {
    return socket.failures
      ? ['offline', socket.reason || 'Connection lost. Reconnecting…']
      : ['busy', 'Connecting…'];
  }
  const shown = visiblePanes(),
    unsettled = shown.filter((pane) => !pane.settled);
  if (shown.some((pane) => pane.error)) return ['error', 'Incomplete'];
  if (!unsettled.length) return ['ready', 'Full quality'];
  const headers = unsettled.flatMap(({frame}) =>
    frame && !frame.header.complete ? [frame.header] : [],
  );
  if (headers.some((header) => header.too_large))
    return ['busy', 'Larger than the memory budget: drawing in passes…'];
  const sum = (/** @type {'wanted' | 'resident'} */ key) =>
    headers.reduce((total, header) => total + header[key], 0);
  return [
    'busy',
    sum('wanted') ? `Loading ${Math.floor((100 * sum('resident')) / sum('wanted'))}%` : 'Drawing…',
  ];
}

/** @param {FrameSocket} socket */
export function progressBadge(socket) {
  const element = h('div', {id: 'progress'});
  return watch(element, () => {
    const [name, words] = progress(socket);
    if (document.body.dataset.state !== name) document.body.dataset.state = name;
    setText(element, words);
  });
}
