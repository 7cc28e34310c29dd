// The level-of-detail overlay: the bricks that the frame was drawn from, coloured by level.

import {AXES, along, projection} from './camera.js';
import {h} from './dom.js';
import {short} from './format.js';
import {firstGrid, showIf, state, watchValue} from './store.js';

/** @typedef {import('./pane.js').Pane} Pane */
/** @typedef {import('./types.js').Vector} Vector */

/** @param {number} level */
const colorOf = (level) => `hsl(${(150 + level * 67) % 360} 85% 62%)`;

/** A box's twelve edges, as pairs of corners. Bit i of a corner's number takes edge i. */
const EDGES = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((corner) =>
  [1, 2, 4].filter((bit) => !(corner & bit)).map((bit) => [corner, corner | bit]),
);

/** @param {number[]} brick */
function cornersOf(brick) {
  let corners = [brick.slice(1, 4)];
  for (const at of [4, 7, 10]) {
    corners = [...corners, ...corners.map((corner) => along(corner, brick.slice(at, at + 3), 1))];
  }
  return corners;
}

/**
 * The polygon in which a box meets the slice.
 * @param {Vector[]} corners on screen
 */
function section(corners) {
  const cuts = EDGES.map(([a, b]) => [corners[a], corners[b]])
    .filter(([a, b]) => a[2] <= 0 !== b[2] <= 0)
    .map(([a, b]) => along(a, along(b, a, -1), a[2] / (a[2] - b[2])));
  // A flat image is shown at any depth.
  const points = cuts.length ? cuts : corners;
  const [x, y] = [0, 1].map(
    (side) => points.reduce((sum, point) => sum + point[side], 0) / points.length,
  );
  const angle = (/** @type {Vector} */ point) => Math.atan2(point[1] - y, point[0] - x);
  return points.sort((a, b) => angle(a) - angle(b));
}

/** @param {Pane} pane @param {HTMLCanvasElement} canvas @param {number[][]} bricks */
function drawBricks(pane, canvas, bricks) {
  [canvas.width, canvas.height] = pane.size;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const project = projection(pane.camera);
  pen.translate(canvas.width / 2, canvas.height / 2);
  pen.lineWidth = devicePixelRatio;
  for (const level of levelsOf(bricks).reverse()) {
    pen.beginPath();
    for (const brick of bricks.filter(([each]) => each === level)) {
      const corners = cornersOf(brick).map(project);
      const outlines = pane.isVolume
        ? EDGES.map(([a, b]) => [corners[a], corners[b]])
        : [section(corners)];
      for (const [first, ...rest] of outlines) {
        pen.moveTo(first[0], first[1]);
        for (const [x, y] of [...rest, first]) pen.lineTo(x, y);
      }
    }
    pen.fillStyle = pen.strokeStyle = colorOf(level);
    pen.globalAlpha = 0.08;
    if (!pane.isVolume) pen.fill();
    pen.globalAlpha = pane.isVolume ? 0.15 : 0.75;
    pen.stroke();
  }
}

/** @param {number[][]} bricks */
const levelsOf = (bricks) => [...new Set(bricks.map(([level]) => level))].sort((a, b) => a - b);

/** @param {Pane} pane */
function legendRows(pane) {
  const grid = firstGrid();
  if (!pane.frame || !grid || !grid.levels) return [h('p', {}, 'No image levels')];
  const {header, camera, width} = pane.frame;
  const stored = grid.levels,
    bricks = header.bricks || [];
  const rows = levelsOf(bricks).map((level) => {
    const swatch = h('i');
    swatch.style.background = colorOf(level);
    const shape = stored[level]
      ? AXES.map((axis) => stored[level].shape[axis])
          .filter((size) => size > 1)
          .join(' × ')
      : 'averaged';
    return h('div', {}, swatch, h('b', {}, `Level ${level}`), h('span', {}, shape));
  });
  const quality = header.final
    ? 'lossless'
    : `draft at ${Math.round((100 * width) / camera.size[0])}%`;
  return [
    ...rows,
    h('p', {}, `Zoom asks for level ${short(header.level, 3)}`),
    h('p', {}, `${header.resident} of ${header.wanted} bricks in memory, ${quality}`),
  ];
}

/** @param {Pane} pane */
export function levelOverlay(pane) {
  const canvas = h('canvas'),
    legend = h('div', {class: 'legend'});
  const element = showIf(h('div', {class: 'levels'}, canvas, legend), () => state.bricks);
  const header = () => pane.frame && pane.frame.header;
  return watchValue(
    element,
    () => state.bricks && [pane.camera, header()],
    () => {
      if (!state.bricks || !pane.visible) return;
      const shown = header();
      drawBricks(pane, canvas, (shown && shown.bricks) || []);
      legend.replaceChildren(...legendRows(pane));
    },
  );
}
