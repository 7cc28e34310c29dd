// Controls that read and write the state. Ranges, choices and help come from the option table.

import {follow, h, iconButton, setIcon, toast} from './dom.js';
import {clamp, parseNumber, sentence, short} from './format.js';
import {changed, start, watch, watchValue} from './store.js';

/** @typedef {import('./dom.js').Child} Child */
/** @typedef {import('./types.js').Options} Options */
/** @typedef {{label: string, help?: string, get: () => any, set: (value: any) => void}} Binding */
/** @typedef {{low: number, high: number, step?: number, log?: boolean}} Range */

/** @param {string} key as in the scene's JSON */
export const optionRow = (key) =>
  /** @type {import('./types.js').OptionRow} */ (
    start.options.find(({name}) => name === key.replace(/_/g, '-')) || {}
  );

/** @param {() => Options} owner @param {string} key @returns {Binding} */
export function bind(owner, key, label = sentence(key)) {
  return {
    label,
    help: optionRow(key).help,
    get: () => owner()[key],
    set: (value) => (owner()[key] = value),
  };
}

/** @param {Binding} binding @param {unknown} value */
function write(binding, value) {
  binding.set(value);
  changed();
}

/** @param {{label: string, help?: string}} binding @param {Child[]} children */
export const row = ({label, help}, ...children) =>
  h('div', {class: 'row', title: help}, h('span', {}, label), ...children);

/**
 * Takes effect on Enter or on leaving it.
 * @param {Binding} binding
 */
export function textBox(binding, attributes = {}) {
  const input = h('input', {
    type: 'text',
    spellcheck: false,
    'aria-label': binding.label,
    ...attributes,
  });
  let typing = false;
  input.addEventListener('input', () => (typing = true));
  input.addEventListener('change', () => {
    typing = false;
    write(binding, input.value);
  });
  input.addEventListener('blur', () => (typing = false));
  return watch(input, () => {
    const text = String(binding.get());
    if (!typing && input.value !== text) input.value = text;
  });
}

/** @param {Binding} binding */
export function numberBox(binding, low = -Infinity, high = Infinity) {
  return textBox(
    {
      label: binding.label,
      get: () => (typeof binding.get() === 'number' ? short(binding.get()) : ''),
      set: (text) => {
        const value = parseNumber(text);
        if (Number.isFinite(value)) binding.set(clamp(value, low, high));
        else toast(new Error(`${binding.label} needs a number, such as 1500 or 0.25.`));
      },
    },
    {class: 'number', inputmode: 'decimal', placeholder: 'none'},
  );
}

/** @param {Binding} binding @param {Range} range */
export function track(binding, {low, high, step, log}) {
  const [to, from] = log ? [Math.log, Math.exp] : [Number, Number];
  const input = h('input', {
    type: 'range',
    min: to(low),
    max: to(high),
    step: step || 'any',
    'aria-label': binding.label,
  });
  input.addEventListener('input', () => {
    const value = from(input.valueAsNumber);
    write(binding, step ? value : clamp(Number(value.toPrecision(3)), low, high));
  });
  return watchValue(input, binding.get, () => {
    const place = to(typeof binding.get() === 'number' ? binding.get() : high);
    input.valueAsNumber = clamp(place, to(low), to(high));
    input.style.setProperty('--filled', `${(100 * (place - to(low))) / (to(high) - to(low))}%`);
  });
}

/** @param {Binding} binding @param {Range} range */
export function slider(binding, range) {
  const set = (/** @type {number} */ value) =>
    binding.set(range.step === 1 ? Math.round(value) : value);
  return row(binding, track(binding, range), numberBox({...binding, set}, range.low, range.high));
}

/**
 * Two handles on one track, for a value of [from, to].
 * @param {Binding} binding
 * @param {Range} range
 */
export function span(binding, {low, high}) {
  const step = (high - low) / 1000;
  const ends = [0, 1].map((end) =>
    track(
      {
        label: `${binding.label} ${end ? 'to' : 'from'}`,
        get: () => binding.get()[end],
        set: (value) => {
          const [from, to] = binding.get();
          binding.set(
            end ? [from, Math.max(value, from + step)] : [Math.min(value, to - step), to],
          );
        },
      },
      {low, high, step},
    ),
  );
  const element = h('div', {class: 'span'}, ...ends);
  watchValue(element, binding.get, () =>
    ['--from', '--to'].forEach((name, end) =>
      element.style.setProperty(name, `${(100 * (binding.get()[end] - low)) / (high - low)}%`),
    ),
  );
  return row(binding, element);
}

/**
 * A value that is not among the choices is listed too.
 * @param {Binding} binding
 * @param {string[]} choices
 */
export function menu(binding, choices, spell = sentence) {
  const select = h('select', {
    'aria-label': binding.label,
    onchange: () => write(binding, select.value),
  });
  return watchValue(select, binding.get, () => {
    const value = String(binding.get());
    select.replaceChildren(
      ...[...new Set([...choices, value])].map((choice) =>
        h('option', {value: choice}, spell(choice)),
      ),
    );
    select.value = value;
  });
}

/**
 * @param {Binding} binding
 * @param {Record<string, string>} choices each value's caption
 */
export function segments(binding, choices) {
  return h(
    'div',
    {class: 'segments', role: 'group', 'aria-label': binding.label},
    ...Object.entries(choices).map(([value, caption]) =>
      pressedIf(
        h('button', {onclick: () => write(binding, value)}, caption),
        () => binding.get() === value,
      ),
    ),
  );
}

/** @param {HTMLButtonElement} button @param {() => boolean} condition */
export const pressedIf = (button, condition) =>
  watchValue(button, condition, () => button.setAttribute('aria-pressed', String(condition())));

/** @param {Binding} binding */
export function checkbox(binding) {
  const input = h('input', {type: 'checkbox', onchange: () => write(binding, input.checked)});
  watch(input, () => (input.checked = binding.get() === true));
  return h('label', {class: 'check', title: binding.help}, input, h('span', {}, binding.label));
}

/** @param {Binding} binding */
export function eye(binding) {
  const button = iconButton('eye', binding.label, () => write(binding, !binding.get()));
  button.classList.add('eye');
  return watch(pressedIf(button, binding.get), () =>
    setIcon(button, binding.get() ? 'eye' : 'hidden'),
  );
}

/**
 * Lets a handle be dragged over a plot, as fractions from its lower left corner.
 * @param {HTMLElement} handle
 * @param {HTMLElement} plot
 * @param {(x: number, y: number) => void} move
 */
export function draggable(handle, plot, move) {
  handle.addEventListener('pointerdown', (press) =>
    follow(press, ({clientX, clientY}) => {
      const {left, bottom, width, height} = plot.getBoundingClientRect();
      move(clamp((clientX - left) / width, 0, 1), clamp((bottom - clientY) / height, 0, 1));
      changed();
    }),
  );
  return handle;
}

/**
 * A part of the side panel that folds away.
 * @param {string} title
 * @param {boolean} open
 * @param {Child[]} children
 */
export const section = (title, open, ...children) =>
  h(
    'details',
    {class: 'section', open: open ? '' : undefined},
    h('summary', {}, title),
    ...children,
  );
