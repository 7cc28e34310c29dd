// One channel of an image: its histogram and window, colour, and what each mode asks of it.

import {bind, draggable, eye, menu, numberBox, row, slider} from './controls.js';
import {h, svg} from './dom.js';
import {clamp} from './format.js';
import {changed, description, modeInUse, revise, showIf, state, watchValue} from './store.js';

/** @typedef {import('./types.js').Histogram} Histogram */
/** @typedef {import('./types.js').Options} Options */
/** @typedef {import('./types.js').Scene} Scene */
/** @typedef {() => Options} Owner */

const MAX_OPACITY_POINTS = 16;

/** @param {string} mode */
export const drawsVolumeAs = (mode) => modeInUse() === mode;

/**
 * The colours from the bottom of the window to its top.
 * @param {string} color
 * @returns {string[]}
 */
function stopsOf(color) {
  if (Object.keys(description.colors).includes(color)) return description.colors[color];
  return ['#000000', /^[0-9a-f]{6}$/i.test(color) ? `#${color}` : color];
}

/**
 * A menu of names, and a well for any other colour.
 * @param {import('./controls.js').Binding} binding
 */
export function colorChooser(binding, extras = /** @type {string[]} */ ([])) {
  const well = h('input', {type: 'color', 'aria-label': `${binding.label}, custom`});
  well.addEventListener('input', () => {
    binding.set(well.value);
    changed();
  });
  const swatch = h('label', {class: 'swatch', title: 'Choose any colour'}, well);
  watchValue(swatch, binding.get, () => {
    const stops = stopsOf(binding.get()),
      top = stops[stops.length - 1];
    swatch.style.background =
      binding.get() === 'auto' ? '' : `linear-gradient(90deg, ${stops.join()})`;
    if (/^#[0-9a-f]{6}$/i.test(top)) well.value = top;
  });
  return [menu(binding, [...extras, ...Object.keys(description.colors)], String), swatch];
}

/**
 * The opacity curve keeps its place within the window.
 * @param {Options} style
 * @param {number[]} window
 */
function setWindow(style, window) {
  const [from, to] = style.window;
  if (window[0] === window[1]) return;
  if (Array.isArray(style.opacity)) {
    const ratio = (window[1] - window[0]) / (to - from);
    style.opacity = style.opacity
      .map(([value, opacity]) => [window[0] + (value - from) * ratio, opacity])
      .sort((a, b) => a[0] - b[0]);
  }
  style.window = window;
}

/** Maps data values to and from fractions of a plot's width. */
class Scale {
  /**
   * A few hot pixels must not squeeze the window into a corner.
   * @param {Histogram | undefined} histogram
   * @param {number[]} window
   */
  constructor(histogram, window) {
    const [low, high] = [Math.min(...window), Math.max(...window)];
    this.histogram = histogram;
    this.low = Math.max(histogram ? histogram.min : -Infinity, low - 2 * (high - low));
    this.high = Math.min(histogram ? histogram.max : Infinity, high + 2 * (high - low));
    this.include(window);
    // Room to widen the window.
    this.include([high + 0.15 * (high - low)]);
  }

  /**
   * It only widens, so that a handle never runs from the pointer.
   * @param {number[]} values
   */
  include(values) {
    this.low = Math.min(this.low, ...values);
    this.high = Math.max(this.high, ...values);
  }

  /** @param {number} value */
  percent(value) {
    return clamp((100 * (value - this.low)) / (this.high - this.low), 0, 100);
  }

  /**
   * Rounded to what a hand can choose.
   * @param {number} fraction
   */
  value(fraction) {
    const range = this.high - this.low,
      digits = 2 - Math.floor(Math.log10(range));
    const value = Math.round((this.low + fraction * range) * 10 ** digits) / 10 ** digits;
    return Number(value.toPrecision(12));
  }

  /** A log scale, cut off below the tallest few bins, or the background would be all that shows. */
  outline() {
    if (!this.histogram) return '';
    const {min, max, counts} = this.histogram,
      tallest = Math.log1p(2 * [...counts].sort((a, b) => b - a)[3] + 1);
    const x = (/** @type {number} */ bin) =>
      this.percent(min + ((max - min) * bin) / counts.length);
    const tops = counts.map(
      (count, bin) => `V${100 - 100 * Math.min(Math.log1p(count) / tallest, 1)}H${x(bin + 1)}`,
    );
    return `M${x(0)} 100${tops.join('')}V100Z`;
  }
}

/** @param {Element[]} shapes */
const plotOf = (...shapes) =>
  h(
    'div',
    {class: 'plot'},
    svg('svg', {viewBox: '0 0 100 100', preserveAspectRatio: 'none'}, ...shapes),
  );

/** @param {Owner} style @param {Scale} scale */
function windowPlot(style, scale) {
  const bars = svg('path', {class: 'bars'}),
    curve = svg('path', {class: 'curve'});
  const plot = plotOf(bars, curve),
    ramp = h('div', {class: 'ramp'});
  const handles = ['black', 'full colour'].map((name, end) => {
    const handle = h('div', {class: 'handle', title: `The value shown as ${name}`});
    return draggable(handle, plot, (x) => {
      const window = [...style().window];
      window[end] = scale.value(x);
      setWindow(style(), window);
    });
  });
  plot.append(ramp, ...handles);
  return watchValue(plot, style, () => {
    const {window, gamma, color} = style();
    if (!Array.isArray(window)) return;
    scale.include(window);
    const [from, to] = window.map((value) => scale.percent(value)),
      stops = stopsOf(color);
    const points = Array.from({length: 33}, (_, i) => [
      from + ((to - from) * i) / 32,
      100 - 98 * (i / 32) ** gamma,
    ]);
    bars.setAttribute('d', scale.outline());
    curve.setAttribute('d', `M${points.join(' ')}`);
    const placed = stops.map(
      (stop, i) => `${stop} ${from + ((to - from) * i) / (stops.length - 1)}%`,
    );
    if (from > to) placed.reverse();
    ramp.style.background = `linear-gradient(90deg, ${placed.join()})`;
    plot.style.setProperty('--tint', stops[stops.length - 1]);
    handles.forEach((handle, end) => (handle.style.left = `${end ? to : from}%`));
  });
}

/**
 * Heights are cube roots: useful opacities per voxel are mostly small.
 * @param {Owner} style
 * @param {Scale} scale
 */
function opacityPlot(style, scale) {
  const area = svg('path', {class: 'area'}),
    plot = plotOf(area),
    knobs = h('div');
  /** @returns {number[][]} */
  const points = () => (Array.isArray(style().opacity) ? style().opacity : []);
  const opacityAt = (/** @type {number} */ height) => Number((height ** 3).toPrecision(3));
  const knob = (/** @type {number} */ index) =>
    draggable(h('div', {class: 'knob'}), plot, (x, y) => {
      const [before, point, after] = [-1, 0, 1].map((offset) => points()[index + offset]);
      const value = scale.value(x);
      if ((!before || value > before[0]) && (!after || value < after[0])) point[0] = value;
      point[1] = opacityAt(y);
    });
  plot.append(knobs);
  plot.title = 'Opacity against value. Drag a point; double-click to add or remove one.';
  plot.addEventListener('dblclick', (event) => {
    const {left, bottom, width, height} = plot.getBoundingClientRect();
    const hit = [...knobs.children].indexOf(/** @type {Element} */ (event.target));
    const value = scale.value((event.clientX - left) / width);
    if (hit >= 0 && points().length > 2) points().splice(hit, 1);
    else if (
      hit < 0 &&
      points().length < MAX_OPACITY_POINTS &&
      points().every(([each]) => each !== value)
    ) {
      points().push([value, opacityAt(clamp((bottom - event.clientY) / height, 0, 1))]);
      points().sort((a, b) => a[0] - b[0]);
    }
    changed();
  });
  return watchValue(
    plot,
    () => [points(), scale.low, scale.high],
    () => {
      if (!points().length) return;
      if (knobs.children.length !== points().length)
        knobs.replaceChildren(...points().map((_, i) => knob(i)));
      const place = (/** @type {number[]} */ [value, opacity]) => [
        scale.percent(value),
        100 - 100 * Math.cbrt(opacity),
      ];
      const line = points().flatMap((point, i, all) =>
        Array.from({length: i ? 16 : 1}, (_, k) =>
          place(
            point.map((value, side) =>
              i ? value + ((all[i - 1][side] - value) * (15 - k)) / 16 : value,
            ),
          ),
        ),
      );
      area.setAttribute('d', `M0 100V${line[0][1]}L${line.join(' ')}H100V100Z`);
      points()
        .map(place)
        .forEach(([x, y], i) =>
          Object.assign(/** @type {HTMLElement} */ (knobs.children[i]).style, {
            left: `${x}%`,
            top: `${y}%`,
          }),
        );
    },
  );
}

/** @param {Owner} style @param {() => void} automatic */
function windowBoxes(style, automatic) {
  const [from, to] = ['Window from', 'Window to'].map((label, end) =>
    numberBox({
      label,
      get: () => (style().window || [])[end],
      set: (value) =>
        setWindow(style(), end ? [style().window[0], value] : [value, style().window[1]]),
    }),
  );
  return h(
    'div',
    {class: 'ends'},
    from,
    h(
      'button',
      {class: 'quiet', title: 'Choose the window from the data', onclick: automatic},
      'Auto',
    ),
    to,
  );
}

/** @param {Scene} scene @param {number} layer @param {number} channel */
const styleIn = (scene, layer, channel) => (scene.layers[layer].channels || [])[channel];

/**
 * The server chooses a window and colour when a channel is first shown.
 * @param {number} layer
 * @param {number} channel
 */
export const toggleChannel = (layer, channel) =>
  revise((scene) => {
    const style = styleIn(scene, layer, channel);
    if (style) style.visible = !style.visible;
  });

/** @param {number} layer @param {number} channel */
function details(layer, channel) {
  const style = () => styleIn(state.scene, layer, channel);
  const {histogram} = (description.layers[layer].channels || [])[channel];
  const scale = new Scale(histogram, style().window);
  const automatic = () =>
    revise((scene) =>
      Object.assign(styleIn(scene, layer, channel), {window: 'auto', opacity: 'auto'}),
    );
  return [
    windowPlot(style, scale),
    windowBoxes(style, automatic),
    row({label: 'Colour'}, ...colorChooser(bind(style, 'color', 'Colour'))),
    slider(bind(style, 'gamma'), {low: 0.2, high: 5, log: true}),
    showIf(slider(bind(style, 'threshold'), {low: scale.low, high: scale.high}), () =>
      drawsVolumeAs('iso'),
    ),
    showIf(row({label: 'Opacity'}, opacityPlot(style, scale)), () => drawsVolumeAs('composite')),
  ];
}

/** @param {number} layer @param {number} channel @param {string} name */
export function channelCard(layer, channel, name) {
  const visible = () => styleIn(state.scene, layer, channel).visible;
  const body = h('div', {class: 'body'});
  watchValue(body, visible, () =>
    body.replaceChildren(...(visible() ? details(layer, channel) : [])),
  );
  return h(
    'div',
    {class: 'channel'},
    h(
      'div',
      {class: 'heading'},
      eye({label: `Show ${name}`, get: visible, set: () => toggleChannel(layer, channel)}),
      h('span', {class: 'name', title: name}, name),
    ),
    body,
  );
}
