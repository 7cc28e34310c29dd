// Taking the view away: as a still, a scene file or a command.

import {bind, checkbox, numberBox, row, segments} from './controls.js';
import {h, icon, showDialog, toast} from './dom.js';
import {shellLine} from './format.js';
import {activePane} from './pane.js';
import {ask, render} from './server.js';
import {clock, showIf, state, watchValue} from './store.js';

/** @typedef {import('./types.js').Scene} Scene */

const MAX_SIDE = 16384;

/** A name for downloads, from the first layer's. */
export const stem = () =>
  state.scene.layers[0].name.replace(/[^\p{L}\p{N}_-]+/gu, '-').replace(/^-+/, '') || 'view';

/** @param {Blob} file @param {string} name */
export function download(file, name) {
  const href = URL.createObjectURL(file);
  h('a', {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** @param {object} content @param {string} name */
export const downloadJson = (content, name) =>
  download(new Blob([JSON.stringify(content, null, 2), '\n'], {type: 'application/json'}), name);

/**
 * The same view in a picture of another size, with nothing cropped.
 * @param {Scene} scene
 * @param {number[]} size
 * @returns {Scene}
 */
export function resized(scene, size) {
  const ratio = Math.max(scene.size[0] / size[0], scene.size[1] / size[1]);
  return {...scene, size, pixel_size: scene.pixel_size * ratio};
}

/**
 * @param {number[]} size edited in place
 * @param {(side: number) => void} edited
 */
export function sizeBoxes(size, edited = () => {}) {
  const [width, height] = ['Width', 'Height'].map((label, side) =>
    numberBox(
      {
        label,
        get: () => size[side],
        set: (value) => {
          size[side] = Math.round(value);
          edited(side);
        },
      },
      1,
      MAX_SIDE,
    ),
  );
  return h('div', {class: 'size'}, width, '×', height);
}

/**
 * A button that waits for its task, and reports a failure.
 * @param {import('./dom.js').Icon} name
 * @param {string} label
 * @param {() => Promise<unknown>} task
 */
export function taskButton(name, label, task, kind = '') {
  const button = h('button', {class: kind}, icon(name), label);
  button.addEventListener('click', async () => {
    button.disabled = true;
    await task().catch(toast);
    button.disabled = false;
  });
  return button;
}

/**
 * @param {() => Scene} scene
 * @param {() => string} name of the picture that it writes
 */
function commandBox(scene, name) {
  const box = h('textarea', {
    readonly: '',
    rows: 6,
    'aria-label': 'Command',
    onfocus: () => box.select(),
  });
  let latest = Promise.resolve();
  watchValue(
    box,
    () => [scene(), name()],
    () => {
      latest = latest
        .then(async () => {
          const answer = await ask('arguments', {scene: scene()});
          box.value = shellLine(['ziggurat', 'render', ...answer.arguments, '-o', name()]);
        })
        .catch((error) => void (box.value = `# ${error.message}`));
    },
  );
  const copy = async () => {
    await latest;
    box.select();
    // The clipboard interface is missing on a plain-HTTP host, and refused in a notebook.
    toast(
      document.execCommand('copy')
        ? 'Copied the command.'
        : 'The command is selected: copy it with the keyboard.',
    );
  };
  return {box, button: taskButton('copy', 'Copy command', copy)};
}

export function showExport() {
  const pane = activePane(),
    shape = [...pane.size];
  const still = {size: [...shape], format: 'png', keepShape: true};
  const scene = () => resized(pane.scene, still.size),
    name = () => `${stem()}.${still.format}`;
  const keepShape = (/** @type {number} */ side) => {
    if (still.keepShape)
      still.size[1 - side] = Math.max(
        1,
        Math.round((still.size[side] * shape[1 - side]) / shape[side]),
      );
  };
  const saveStill = async () =>
    download(await render({scene: scene(), format: still.format}, () => {}), name());
  const saveScene = async () =>
    downloadJson((await ask('resolve', {scene: scene()})).scene, `${stem()}.json`);
  const format = bind(() => still, 'format'),
    command = commandBox(scene, name);
  showDialog(
    'Export',
    row(
      {label: 'Size'},
      sizeBoxes(still.size, keepShape),
      checkbox(bind(() => still, 'keepShape', 'Keep shape')),
    ),
    row(format, segments(format, {png: 'PNG', jpg: 'JPEG'})),
    row(
      {label: 'Annotate'},
      checkbox(bind(() => state.scene, 'scale_bar')),
      showIf(checkbox(bind(() => state.scene, 'timestamp')), () => clock()),
    ),
    h('h3', {}, 'The same picture from the command line'),
    command.box,
    h(
      'footer',
      {},
      command.button,
      taskButton('save', 'Download scene', saveScene),
      taskButton('save', 'Save still', saveStill, 'primary'),
    ),
  );
}
