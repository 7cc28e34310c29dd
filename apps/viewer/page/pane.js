// One picture on the stage: it asks for views, and shows the frames that come back.

import {PLANES, projection} from './camera.js';
import {h} from './dom.js';
import {VOLUME_PANE, changed, state} from './store.js';

/** @typedef {import('./types.js').Camera} Camera */
/** @typedef {import('./types.js').Header} Header */
/** @typedef {import('./types.js').Scene} Scene */
/** @typedef {import('./server.js').FrameSocket} FrameSocket */

export class Pane {
  /** @param {number} index */
  constructor(index) {
    this.index = index;
    this.isVolume = index === VOLUME_PANE;
    this.canvas = h('canvas', {class: 'picture', width: 1, height: 1});
    this.context = /** @type {ImageBitmapRenderingContext} */ (
      this.canvas.getContext('bitmaprenderer')
    );
    this.element = h('section', {class: 'pane', 'data-pane': index}, this.canvas);
    /** In device pixels. */
    this.size = [0, 0];
    /** The last request's number and content. */
    this.id = 0;
    this.sent = 'null';
    /**
     * The cameras of the requests that may yet be answered.
     * @type {Map<number, Camera>}
     */
    this.asked = new Map();
    /** @type {{header: Header, camera: Camera, width: number} | null} */
    this.frame = null;
    /** Stays until a complete frame comes. */
    this.error = '';
    this.failedId = 0;
  }

  get visible() {
    return state.layout === 'planes' || this.index === (state.layout === '3d' ? VOLUME_PANE : 0);
  }

  get lens() {
    return this.isVolume ? state.volume : state.slice;
  }

  /** Four panes each show what one did: at half the size, less the room of two more sliders. */
  get shrink() {
    return state.layout === 'planes' ? 2.2 : 1;
  }

  /** @returns {Camera} */
  get camera() {
    const fixed = state.layout === 'planes' ? Object.values(PLANES)[this.index] : {};
    const pixelSize = this.lens.pixelSize * this.shrink;
    return {...this.lens, ...fixed, pixelSize, center: [...state.center], size: this.size};
  }

  /**
   * Exactly what the pane shows once it has settled.
   * @returns {Scene}
   */
  get scene() {
    const {
      size,
      center: [x, y, z],
      pixelSize,
      azimuth,
      elevation,
      roll,
      fov,
    } = this.camera;
    const mode = this.isVolume ? state.mode : 'slice';
    return {
      ...state.scene,
      mode,
      size,
      center: {x, y, z},
      pixel_size: pixelSize,
      azimuth,
      elevation,
      roll,
      fov,
    };
  }

  /** Whether the picture is the final one of the last request. */
  get settled() {
    return !!this.frame && this.frame.header.id === this.id && this.frame.header.final;
  }

  /**
   * Whether a request, or a later one, has been drawn in full.
   * @param {number} id
   */
  hasShown(id) {
    return !!this.frame && this.frame.header.id >= id && this.frame.header.complete;
  }

  /** The browser snaps each edge to a device pixel, and so must the picture, to be sharp. */
  measure() {
    const box = this.element.getBoundingClientRect();
    const [left, top, right, bottom] = [box.left, box.top, box.right, box.bottom].map((edge) =>
      Math.round(edge * devicePixelRatio),
    );
    this.size = [right - left, bottom - top];
  }

  /**
   * Device pixels from the middle.
   * @param {{clientX: number, clientY: number}} event
   */
  locate({clientX, clientY}) {
    const box = this.element.getBoundingClientRect();
    return [clientX - (box.left + box.right) / 2, clientY - (box.top + box.bottom) / 2].map(
      (offset) => offset * devicePixelRatio,
    );
  }

  /** Asks again, as after a new connection or a failed read. */
  resend() {
    this.sent = '';
    changed();
  }

  /**
   * Sends the view if it has changed.
   * @param {FrameSocket} socket
   * @param {boolean} whole show new data only once it has all loaded
   */
  request(socket, whole) {
    const wanted =
      this.visible && this.size.every(Boolean) ? {scene: this.scene, bricks: state.bricks} : null;
    const text = JSON.stringify(wanted);
    if (text === this.sent) return;
    if (!socket.ready) {
      if (socket.connected) changed();
      return;
    }
    this.sent = text;
    socket.send({pane: this.index, id: ++this.id, whole, ...wanted});
    if (wanted) this.asked.set(this.id, this.camera);
    else this.forget();
  }

  forget() {
    this.asked.clear();
    this.frame = null;
    this.error = '';
    this.context.transferFromImageBitmap(null);
  }

  /** @param {Header} header @param {ImageBitmap | null} picture */
  receive(header, picture) {
    const camera = this.asked.get(header.id);
    if (!camera) {
      if (picture) picture.close();
      return;
    }
    for (const id of this.asked.keys()) if (id < header.id) this.asked.delete(id);
    if (picture) {
      this.frame = {header, camera, width: picture.width};
      Object.assign(this.canvas, {width: picture.width, height: picture.height});
      this.context.transferFromImageBitmap(picture);
      if (header.complete) this.error = '';
    } else {
      this.error = header.error || '';
      this.failedId = header.id;
    }
    this.place();
    changed();
  }

  /** Moves the last frame to where the camera is now. */
  place() {
    if (!this.frame) return;
    const now = this.camera,
      then = this.frame.camera;
    const [x, y] = projection({...now, fov: 0})(then.center).map(
      (pixels) => pixels / devicePixelRatio,
    );
    const [wide, tall] = then.size.map(
      (size, side) => (size * then.pixelSize) / (now.size[side] * now.pixelSize),
    );
    const still = !x && !y && wide === 1 && tall === 1;
    this.canvas.style.transform = still ? '' : `translate(${x}px, ${y}px) scale(${wide}, ${tall})`;
  }
}

export const panes = [0, 1, 2, VOLUME_PANE].map((index) => new Pane(index));
export const visiblePanes = () => panes.filter((pane) => pane.visible);
export const activePane = () => panes[state.active];
