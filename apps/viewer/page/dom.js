// Builds elements. Strings only ever become text nodes or attribute values, never markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, any>} Attributes `onclick` and the like are listeners */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Leaves the node alone if nothing changed.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const ICONS = {
  eye: 'M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8ZM8 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4Z',
  hidden: 'M2 6.5S4.2 10 8 10s6-3.5 6-3.5M4 8.6l-1.4 2M8 10v2.4m4-3.8 1.4 2',
  play: 'M5 3v10l8-5Z',
  pause: 'M5.5 3.5v9m5-9v9',
  fit: 'M2.5 6V2.5H6m4 0h3.5V6m0 4v3.5H10m-4 0H2.5V10',
  levels: 'M2.5 2.5h11v11h-11ZM8 2.5v11M2.5 8h11M10.75 8v5.5M8 10.75h5.5',
  movie: 'M2 4h8.5v8H2Zm8.5 3L14 5v6l-3.5-2',
  save: 'M8 2v8M4.8 7 8 10.2 11.2 7M2.5 11v2.5h11V11',
  help: 'M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13ZM6.2 6.3C6.3 4.2 9.8 4.2 9.8 6.3 9.8 7.6 8 7.6 8 9m0 2.2v.1',
  panel: 'M2 3h12v10H2Zm4 0v10',
  plus: 'M8 3.5v9M3.5 8h9',
  close: 'm4 4 8 8m0-8-8 8',
  copy: 'M5.5 5.5h8v8h-8Zm5-3h-8v8',
  alert: 'M8 2 14.5 13.5h-13ZM8 6.5v3.2m0 1.8v.1',
};

/** @typedef {keyof typeof ICONS} Icon */

/** @param {Icon} name */
export function icon(name) {
  return svg(
    'svg',
    {class: 'icon', viewBox: '0 0 16 16', 'aria-hidden': true},
    svg('path', {d: ICONS[name]}),
  );
}

/**
 * @param {Element} owner of an icon
 * @param {Icon} name
 */
export function setIcon(owner, name) {
  const path = owner.querySelector('path');
  if (path && path.getAttribute('d') !== ICONS[name]) path.setAttribute('d', ICONS[name]);
}

/** @param {Icon} name @param {string} label @param {() => void} onclick */
export function iconButton(name, label, onclick) {
  return h('button', {class: 'tool', title: label, 'aria-label': label, onclick}, icon(name));
}

/** @param {string} title @param {Child[]} children */
export function showDialog(title, ...children) {
  const dialog = h(
    'dialog',
    {'aria-label': title, onclose: () => dialog.remove()},
    h(
      'div',
      {class: 'sheet', tabindex: -1, autofocus: ''},
      h('header', {}, h('h2', {}, title), iconButton('close', 'Close', close)),
      ...children,
    ),
  );
  function close() {
    dialog.close();
  }
  dialog.addEventListener('pointerdown', (event) => event.target === dialog && close());
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * A passing message. An error stays until it is dismissed.
 * @param {unknown} message
 */
export function toast(message) {
  const failed = message instanceof Error;
  const note = h(
    'div',
    {class: failed ? 'toast error' : 'toast', role: 'status'},
    h('span', {}, failed ? message.message : String(message)),
  );
  note.append(iconButton('close', 'Dismiss', () => note.remove()));
  // An open dialog covers everything else.
  const holder = document.querySelector('dialog') || document.body;
  for (const old of document.querySelectorAll('.toast')) old.remove();
  holder.append(note);
  if (!failed) setTimeout(() => note.remove(), 6000);
}

/**
 * Follows one pointer from a press until it lifts.
 * @param {PointerEvent} press
 * @param {(event: PointerEvent) => void} move
 */
export function follow(press, move) {
  const element = /** @type {HTMLElement} */ (press.currentTarget);
  element.setPointerCapture(press.pointerId);
  element.addEventListener('pointermove', move);
  element.addEventListener(
    'lostpointercapture',
    () => element.removeEventListener('pointermove', move),
    {once: true},
  );
}
