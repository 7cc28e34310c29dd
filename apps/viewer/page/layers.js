// The layer list: a card for each image, label image and set of marks.

import {channelCard, colorChooser} from './channel.js';
import {bind, checkbox, eye, menu, optionRow, row, slider, textBox} from './controls.js';
import {h, iconButton} from './dom.js';
import {description, revise, showIf, state, watchValue} from './store.js';

/** @typedef {import('./controls.js').Binding} Binding */
/** @typedef {import('./types.js').Category} Category */

const MAX_CATEGORIES_LISTED = 100;

/**
 * An option whose value the server must check.
 * @param {number} index
 * @param {string} key
 * @param {string} label
 * @returns {Binding}
 */
function checked(index, key, label) {
  return {
    ...bind(() => state.scene.layers[index], key, label),
    set: (value) => revise((scene) => (scene.layers[index][key] = value)),
  };
}

/** @param {Binding} binding @param {string} placeholder */
const textRow = (binding, placeholder = '') => row(binding, textBox(binding, {placeholder}));

/** @param {number} index @param {string} key @param {string} label @param {string} placeholder */
function idList(index, key, label, placeholder) {
  const binding = checked(index, key, label);
  return textRow(
    {
      ...binding,
      get: () => (Array.isArray(binding.get()) ? binding.get().join(', ') : ''),
      set: (text) => binding.set(text.split(/[\s,;]+/).filter(Boolean)),
    },
    placeholder,
  );
}

/** @param {number} index */
function imageControls(index) {
  return (description.layers[index].channels || []).map(({name}, channel) =>
    channelCard(index, channel, name || `Channel ${channel}`),
  );
}

/** @param {number} index */
function labelControls(index) {
  const layer = () => state.scene.layers[index];
  const surface = bind(layer, 'label_surface', 'Surface');
  return [
    slider(bind(layer, 'label_opacity', 'Opacity'), {low: 0, high: 1, step: 0.01}),
    slider(bind(layer, 'label_outline', 'Outline'), {low: 0, high: 8, step: 1}),
    showIf(
      row(surface, menu(surface, optionRow('label_surface').choices)),
      () => state.layout !== '2d',
    ),
    idList(index, 'label_highlight', 'Highlight', 'Click a label'),
    idList(index, 'label_only', 'Only', 'All ids'),
  ];
}

/**
 * Names as one row of CSV, which is what the options take.
 * @param {Category[]} categories
 */
const csvRow = (categories) =>
  categories.map(({name}) => `"${name.replace(/"/g, '""')}"`).join() || 'none';

/** @param {number} index @param {Category} category */
function categoryRow(index, {name, count, color, shown}) {
  const toggle = (/** @type {MouseEvent} */ event) =>
    revise((scene) => {
      const all = description.layers[index].categories || [],
        layer = scene.layers[index];
      const after = all.map((each) => ({
        ...each,
        shown: each.name === name ? event.altKey || !each.shown : !event.altKey && each.shown,
      }));
      const only = after.filter((each) => each.shown);
      // Keeping to the list that is in use leaves unlisted categories as they are.
      const byOnly = only.length && (event.altKey || layer.mark_only !== 'none');
      layer.mark_only = csvRow(byOnly ? only : []);
      layer.mark_hide = csvRow(byOnly ? [] : after.filter((each) => !each.shown));
    });
  const dot = h('i');
  dot.style.background = color || 'var(--muted)';
  return h(
    'button',
    {
      class: 'category',
      'aria-pressed': shown,
      title: 'Click to show or hide; Alt-click to show it alone',
      onclick: toggle,
    },
    dot,
    h('span', {class: 'name'}, name),
    h('small', {}, count.toLocaleString('en')),
  );
}

/** @param {number} index */
function categoryList(index) {
  const all = () => description.layers[index].categories || [];
  const search = h('input', {
    type: 'search',
    placeholder: 'Find a category',
    'aria-label': 'Find a category',
  });
  const list = h('div', {class: 'categories'});
  const draw = () =>
    list.replaceChildren(
      ...all()
        .filter(({name}) => name.toLowerCase().includes(search.value.toLowerCase()))
        .slice(0, MAX_CATEGORIES_LISTED)
        .map((category) => categoryRow(index, category)),
    );
  search.addEventListener('input', draw);
  const showAll = () =>
    revise((scene) => Object.assign(scene.layers[index], {mark_only: 'none', mark_hide: 'none'}));
  const tools = h(
    'div',
    {class: 'ends'},
    search,
    h('button', {class: 'quiet', onclick: showAll}, 'Show all'),
  );
  return showIf(h('div', {class: 'body'}, tools, watchValue(list, all, draw)), () => all().length);
}

/** @param {number} index */
function markControls(index) {
  const layer = () => state.scene.layers[index];
  const fields = (description.layers[index].fields || []).map(({name}) => name);
  const colorBy = checked(index, 'mark_color_by', 'Colour by');
  return [
    slider(bind(layer, 'mark_opacity', 'Opacity'), {low: 0, high: 1, step: 0.01}),
    textRow(checked(index, 'mark_radius', 'Radius')),
    textRow(checked(index, 'mark_width', 'Line width')),
    row(colorBy, menu(colorBy, ['auto', 'none', 'density', ...fields], String)),
    row({label: 'Colour'}, ...colorChooser(checked(index, 'mark_color', 'Colour'), ['auto'])),
    textRow(checked(index, 'mark_depth', 'Depth')),
    checkbox(bind(layer, 'mark_legend', 'Legend in the picture')),
    categoryList(index),
  ];
}

/** @type {Record<string, (index: number) => Element[]>} */
const CONTROLS = {image: imageControls, labels: labelControls, marks: markControls};

/** @param {number} index */
function summaryOf(index) {
  const {levels, dtype, count} = description.layers[index];
  if (!levels) return count ? `${count.toLocaleString('en')} marks` : 'Generated marks';
  const {x, y, z} = levels[0].shape;
  return `${[x, y, ...(z > 1 ? [z] : [])].join(' × ')} · ${dtype}`;
}

/** @param {Element} button @param {string} name @param {string} about */
const heading = (button, name, about) =>
  h(
    'div',
    {class: 'heading'},
    button,
    h('div', {}, h('div', {class: 'name', title: name}, name), h('small', {}, about)),
  );

/** @param {number} index */
function layerCard(index) {
  const layer = () => state.scene.layers[index];
  const {kind, name} = layer();
  const visible = checked(index, 'visible', `Show ${name}`);
  return h(
    'div',
    {class: `layer ${kind}`},
    heading(eye(visible), name, summaryOf(index)),
    showIf(h('div', {class: 'body'}, ...CONTROLS[kind](index)), visible.get),
  );
}

/**
 * The label images that an image's store holds and the scene does not show yet.
 * @param {number} index
 */
function offeredLabels(index) {
  const {layers} = state.scene;
  return (description.layers[index].label_images || [])
    .filter(({source}) => !layers.some((layer) => layer.source === source))
    .map(({name, source}) => {
      const add = () =>
        revise((scene) => scene.layers.splice(index + 1, 0, {kind: 'labels', source}));
      return h(
        'div',
        {class: 'layer offered'},
        heading(iconButton('plus', `Add ${name}`, add), name, 'Labels in this store'),
      );
    });
}

export function layerList() {
  const list = h('div', {class: 'layers'});
  return watchValue(
    list,
    () => state.scene.layers.map(({name}) => name),
    () => {
      // Cards hold their layer's place in the list, so they are all made afresh.
      list.replaceChildren(
        ...state.scene.layers.flatMap((_, index) => [layerCard(index), ...offeredLabels(index)]),
      );
    },
  );
}
