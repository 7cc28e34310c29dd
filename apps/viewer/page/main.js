// Puts the page together.

import {section} from './controls.js';
import {byId, toast} from './dom.js';
import {attachGestures} from './gestures.js';
import {layerList} from './layers.js';
import {levelOverlay} from './levels.js';
import {movieStrip} from './movie.js';
import {fitZoom} from './navigate.js';
import {overlays} from './overlays.js';
import {panes} from './pane.js';
import {FrameSocket} from './server.js';
import {clipping, quality, rendering} from './settings.js';
import {onKey} from './shortcuts.js';
import {playback, sliderRows} from './sliders.js';
import {progressBadge, readout} from './status.js';
import {changed, load, showIf, start, state, watch, watchValue} from './store.js';
import {toolbar} from './toolbar.js';

const socket = new FrameSocket(
  (header, picture) => {
    panes[Number(header.pane)].receive(header, picture);
    if (header.notice) toast(header.notice);
  },
  () => panes.forEach((pane) => pane.resend()),
);

function buildStage() {
  const stage = byId('stage');
  for (const pane of panes) {
    pane.element.append(levelOverlay(pane), ...overlays(pane));
    stage.append(pane.element);
    attachGestures(pane);
  }
  watchValue(
    stage,
    () => [state.layout, state.active],
    () => {
      stage.dataset.layout = state.layout;
      for (const pane of panes) {
        pane.element.hidden = !pane.visible;
        pane.element.classList.toggle('active', pane.index === state.active);
      }
    },
  );
  new ResizeObserver(changed).observe(stage);
}

/** Moving the window to another screen changes the density without changing the size. */
function followDensity() {
  changed();
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', followDensity, {
    once: true,
  });
}

/** @param {boolean} unfitted the zoom is yet to be fitted to the stage */
function followState(unfitted) {
  watch(byId('stage'), () => {
    if (unfitted && byId('stage').clientHeight) {
      fitZoom();
      unfitted = false;
    }
    for (const pane of panes) {
      pane.measure();
      pane.request(socket, !!playback.axis);
      pane.place();
    }
  });
}

async function main() {
  const restored = await load();
  document.title = `${state.scene.layers[0].name} · Ziggurat`;
  byId('toolbar').append(...toolbar());
  showIf(byId('panel'), () => state.panel).append(
    rendering(),
    section('Layers', true, layerList()),
    clipping() || '',
    quality() || '',
  );
  byId('sliders').append(...sliderRows());
  showIf(byId('movie'), () => state.movie).append(...movieStrip());
  buildStage();
  // After all that changes the stage's size, and before the status that reports on it.
  followState(!restored && typeof start.asked.pixel_size !== 'number' && !start.asked.native);
  byId('status').append(readout(), progressBadge(socket));
  followDensity();
  addEventListener('keydown', onKey);
  // A clicked button gives up the focus, so that Space plays and does not click it again.
  addEventListener('click', (event) => {
    const button = event.detail && /** @type {Element} */ (event.target).closest('button');
    if (button) button.blur();
  });
}

main().catch(toast);
