// Keyframes, and rendering the movie that runs through them.

import {bind, menu, numberBox} from './controls.js';
import {h, icon, iconButton, setText, showDialog, toast} from './dom.js';
import {download, downloadJson, resized, sizeBoxes, stem, taskButton} from './exports.js';
import {shellLine} from './format.js';
import {activePane} from './pane.js';
import {ask, render} from './server.js';
import {adopt, changed, copy, showIf, state, watch, watchValue} from './store.js';

/** @typedef {import('./types.js').Keyframe} Keyframe */

const SECONDS_APART = 2,
  THUMBNAIL = [192, 108];
const EASINGS = ['smooth', 'linear', 'in', 'out', 'hold'];

const settings = {size: [1920, 1080], fps: 30};

function thumbnail() {
  const {canvas} = activePane(),
    [width, height] = THUMBNAIL;
  const small = h('canvas', {width, height}),
    scale = Math.min(width / canvas.width, height / canvas.height);
  const pen = /** @type {CanvasRenderingContext2D} */ (small.getContext('2d'));
  pen.imageSmoothingQuality = 'high';
  pen.setTransform(scale, 0, 0, scale, width / 2, height / 2);
  pen.drawImage(canvas, -canvas.width / 2, -canvas.height / 2);
  return small.toDataURL('image/jpeg');
}

export function addKeyframe() {
  const last = state.keyframes[state.keyframes.length - 1];
  const seconds = last ? last.seconds + SECONDS_APART : 0;
  state.keyframes.push({
    seconds,
    easing: EASINGS[0],
    scene: copy(activePane().scene),
    thumbnail: thumbnail(),
  });
  state.movie = true;
  changed();
}

/** @param {Keyframe} keyframe @param {number} index */
function keyframeCard(keyframe, index) {
  const name = `keyframe ${index + 1}`;
  const visit = () => ask('resolve', {scene: keyframe.scene}).then(adopt).catch(toast);
  const remove = () => {
    state.keyframes.splice(index, 1);
    changed();
  };
  const retime = (/** @type {number} */ seconds) => {
    keyframe.seconds = seconds;
    state.keyframes.sort((a, b) => a.seconds - b.seconds);
  };
  return h(
    'div',
    {class: 'keyframe'},
    h(
      'button',
      {class: 'thumbnail', title: `Go to ${name}`, onclick: visit},
      h('img', {src: keyframe.thumbnail, alt: `Go to ${name}`}),
    ),
    iconButton('close', `Remove ${name}`, remove),
    h(
      'div',
      {class: 'ends'},
      numberBox({label: `Seconds of ${name}`, get: () => keyframe.seconds, set: retime}, 0),
      's',
      index > 0 &&
        menu(
          bind(() => keyframe, 'easing', `Easing into ${name}`),
          EASINGS,
        ),
    ),
  );
}

const keyframeFile = () => ({
  ziggurat_keyframes: 1,
  keyframes: state.keyframes.map(({seconds, easing, scene}) => ({seconds, easing, scene})),
});

const firstScene = () => resized(state.keyframes[0].scene, settings.size);

/** For a movie too long to wait for. */
async function saveKeyframes() {
  const name = `${stem()}-keyframes.json`;
  const answer = await ask('arguments', {scene: firstScene()});
  downloadJson(keyframeFile(), name);
  const command = [
    'ziggurat',
    'movie',
    ...answer.arguments,
    '--keyframes',
    name,
    '--fps',
    String(settings.fps),
    '-o',
    `${stem()}.mp4`,
  ];
  showDialog(
    'Render it anywhere',
    h('textarea', {readonly: '', rows: 6, 'aria-label': 'Command'}, shellLine(command)),
  );
}

function renderControls() {
  /** @type {AbortController | null} */
  let job = null;
  const bar = h('progress'),
    words = h('small');
  const report = (
    /** @type {{done: number, total: number, seconds_left: number}} */ {
      done,
      total,
      seconds_left: left,
    },
  ) => {
    Object.assign(bar, {max: total, value: done});
    setText(words, `${done} of ${total} frames${left >= 0 ? `, ${Math.ceil(left)} s left` : ''}`);
  };
  const renderMovie = async () => {
    const {signal} = (job = new AbortController());
    bar.removeAttribute('value');
    setText(words, 'Starting…');
    changed();
    try {
      const request = {
        scene: firstScene(),
        format: 'mp4',
        fps: settings.fps,
        keyframes: keyframeFile(),
      };
      download(await render(request, report, signal), `${stem()}.mp4`);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      job = null;
      changed();
    }
  };
  const idle = h(
    'fieldset',
    {},
    h(
      'div',
      {class: 'ends'},
      sizeBoxes(settings.size),
      numberBox(
        bind(() => settings, 'fps', 'Frames a second'),
        1,
        120,
      ),
      'fps',
    ),
    taskButton('movie', 'Render movie', renderMovie, 'primary'),
    taskButton('save', 'Download keyframes', saveKeyframes),
  );
  const busy = h(
    'fieldset',
    {},
    bar,
    words,
    h('button', {onclick: () => job && job.abort()}, 'Cancel'),
  );
  watch(idle, () => (idle.disabled = state.keyframes.length < 2));
  return [showIf(idle, () => !job), showIf(busy, () => job)];
}

export function movieStrip() {
  const cards = h('div', {class: 'keyframes'});
  const add = h('button', {class: 'add', onclick: addKeyframe}, icon('plus'), 'Add keyframe');
  const hint = h(
    'p',
    {},
    'Add a keyframe, change the view, and add another. The movie glides between them.',
  );
  const order = () =>
    state.keyframes.map(({seconds, thumbnail: picture}) => [seconds, picture.length]);
  watchValue(cards, order, () =>
    cards.replaceChildren(
      ...state.keyframes.map(keyframeCard),
      add,
      ...(state.keyframes.length < 2 ? [hint] : []),
    ),
  );
  return [cards, ...renderControls()];
}
