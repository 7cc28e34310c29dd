// Keyboard shortcuts, and the help panel that lists them.

import {toggleChannel} from './channel.js';
import {h, showDialog} from './dom.js';
import {showExport} from './exports.js';
import {addKeyframe} from './movie.js';
import {fit, orbit, pan, setLayout, stepSlice, zoom} from './navigate.js';
import {activePane} from './pane.js';
import {volumeModes} from './settings.js';
import {mainAxis, playback, togglePlayback} from './sliders.js';
import {changed, revise, state} from './store.js';

const ARROW_PIXELS = 50;

/** @param {number} which left, right, up or down */
function nudge(which) {
  const pane = activePane(),
    pixels = Math.round(ARROW_PIXELS * devicePixelRatio) * (which % 2 ? 1 : -1);
  const [x, y] = which < 2 ? [pixels, 0] : [0, pixels];
  if (pane.isVolume) orbit(pane, x, y);
  else pan(pane, -x, -y);
}

/** @param {number} steps */
function stepTime(steps) {
  const axis = mainAxis();
  if (axis) axis.set(axis.get() + steps);
}

function nextMode() {
  const modes = volumeModes();
  if (state.layout !== '2d') state.mode = modes[(modes.indexOf(state.mode) + 1) % modes.length];
}

const toggleLabels = () =>
  revise(({layers}) => {
    const labels = layers.filter(({kind}) => kind === 'labels'),
      visible = !labels.some((layer) => layer.visible);
    for (const layer of labels) layer.visible = visible;
  });

function clearHighlights() {
  for (const layer of state.scene.layers) if (layer.kind === 'labels') layer.label_highlight = [];
}

/**
 * @typedef {{keys: string[], caps?: string[], does: string, act: (which: number) => void}} Shortcut
 */

/** @type {Record<string, Shortcut[]>} */
const SHORTCUTS = {
  Move: [
    {
      keys: ['ArrowLeft', 'ArrowRight', 'ArrowUp', 'ArrowDown'],
      caps: ['←', '→', '↑', '↓'],
      does: 'Pan, or orbit in 3D',
      act: nudge,
    },
    {
      keys: ['-', '+', '='],
      caps: ['−', '+'],
      does: 'Zoom',
      act: (which) => zoom(activePane(), which ? Math.SQRT2 : Math.SQRT1_2),
    },
    {keys: ['f', 'Home'], caps: ['F'], does: 'Fit the data', act: fit},
    {
      keys: [',', '.'],
      does: 'Previous or next slice',
      act: (which) => stepSlice(activePane(), which ? 1 : -1),
    },
    {
      keys: ['[', ']'],
      does: 'Previous or next time point',
      act: (which) => stepTime(which ? 1 : -1),
    },
    {
      keys: [' '],
      caps: ['Space'],
      does: 'Play or pause',
      act: () => togglePlayback(playback.axis || mainAxis()),
    },
  ],
  Show: [
    {
      keys: ['q', 'w', 'e'],
      does: '2D, three planes, 3D',
      act: (which) => setLayout(/** @type {const} */ (['2d', 'planes', '3d'])[which]),
    },
    {
      keys: [...'123456789'],
      caps: ['1 to 9'],
      does: 'Show or hide a channel',
      act: (which) => toggleChannel(0, which),
    },
    {keys: ['l'], does: 'Show or hide labels', act: toggleLabels},
    {keys: ['Escape'], caps: ['Esc'], does: 'Clear the highlight', act: clearHighlights},
    {keys: ['m'], does: 'Next 3D mode', act: nextMode},
    {keys: ['d'], does: 'Level-of-detail overlay', act: () => (state.bricks = !state.bricks)},
    {keys: ['p'], does: 'Side panel', act: () => (state.panel = !state.panel)},
  ],
  Keep: [
    {keys: ['s'], does: 'Export a still, scene or command', act: showExport},
    {keys: ['k'], does: 'Add a keyframe', act: addKeyframe},
    {keys: ['?', 'h'], caps: ['?'], does: 'This help', act: showHelp},
  ],
};

const GESTURES = [
  ['Drag', 'Pan, or orbit in 3D'],
  ['Shift + drag', 'Pan in 3D'],
  ['Alt + drag', 'Tilt the slice in 2D'],
  ['Wheel or pinch', 'Zoom about the pointer'],
  ['Shift + wheel', 'Step through slices'],
  ['Click', 'Highlight a label; Shift adds'],
  ['Right-click', 'Centre on that point'],
];

export function showHelp() {
  const entry = (/** @type {string[]} */ caps, /** @type {string} */ does) =>
    h('div', {}, h('span', {}, does), h('span', {}, ...caps.map((cap) => h('kbd', {}, cap))));
  const group = (/** @type {string} */ title, /** @type {Element[]} */ entries) =>
    h('section', {}, h('h3', {}, title), ...entries);
  showDialog(
    'Mouse and keyboard',
    h(
      'div',
      {class: 'help'},
      group(
        'Pointer',
        GESTURES.map(([gesture, does]) => entry([gesture], does)),
      ),
      ...Object.entries(SHORTCUTS).map(([title, shortcuts]) =>
        group(
          title,
          shortcuts.map(({keys, caps, does}) =>
            entry(caps || keys.map((key) => key.toUpperCase()), does),
          ),
        ),
      ),
    ),
  );
}

/**
 * Whether the focused control has its own use for a key.
 * @param {KeyboardEvent} event
 */
function isTaken({target, key}) {
  const element = /** @type {Element} */ (target);
  if (
    document.querySelector('dialog') ||
    element.matches('select, textarea, [type=text], [type=search]')
  )
    return true;
  if (element.matches('[type=range]')) return /^(Arrow|Home)/.test(key);
  return key === ' ' && element.matches('button, summary, input');
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  // Many keyboards type brackets with AltGr, which some systems report as Ctrl and Alt.
  if (
    event.metaKey ||
    (event.ctrlKey && !event.altKey) ||
    (event.altKey && event.key.length > 1) ||
    isTaken(event)
  )
    return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const shortcut = Object.values(SHORTCUTS)
    .flat()
    .find(({keys}) => keys.includes(key));
  if (!shortcut) return;
  event.preventDefault();
  shortcut.act(shortcut.keys.indexOf(key));
  changed();
}
