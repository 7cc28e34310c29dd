// The camera's geometry, which the page needs to move a frame before the next one comes.

/** @typedef {import('./types.js').Vector} Vector */
/** @typedef {import('./types.js').Angles} Angles */
/** @typedef {import('./types.js').Camera} Camera */

export const AXES = ['x', 'y', 'z'];

/** The plane that is seen when looking along each axis. */
export const PLANE_FACING = ['yz', 'xz', 'xy'];

/**
 * Laid out as [xy | yz] over [xz], neighbours share an axis.
 * @type {Record<string, Angles>}
 */
export const PLANES = {
  xy: {azimuth: 0, elevation: 0, roll: 0},
  yz: {azimuth: -90, elevation: 0, roll: 0},
  xz: {azimuth: 0, elevation: -90, roll: 0},
};

/** @param {Vector} a @param {Vector} b */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @param {Vector} from @param {Vector} direction @param {number} distance */
export const along = (from, direction, distance) =>
  from.map((value, axis) => value + direction[axis] * distance);

/** @param {Record<string, number>} point @returns {Vector} */
export const toVector = (point) => AXES.map((axis) => point[axis]);

/**
 * Exact at right angles, so that a pan never leaves its plane.
 * @param {number} degrees
 */
export function sineAndCosine(degrees) {
  const pair = [Math.sin, Math.cos].map((f) => f((degrees * Math.PI) / 180));
  return degrees % 90 ? pair : pair.map(Math.round);
}

/** @param {Angles} angles */
export function basis({azimuth, elevation, roll}) {
  const [[sa, ca], [se, ce], [sr, cr]] = [azimuth, elevation, roll].map(sineAndCosine);
  const right = [ca, 0, -sa],
    down = [-sa * se, ce, -ca * se];
  return {
    right: along(
      right.map((value) => cr * value),
      down,
      sr,
    ),
    down: along(
      down.map((value) => cr * value),
      right,
      -sr,
    ),
    forward: [sa * ce, se, ca * ce],
  };
}

/**
 * The world axis that the camera looks along, or -1 if it is oblique.
 * @param {Angles} angles
 */
export const normalAxis = (angles) =>
  basis(angles).forward.findIndex((value) => Math.abs(value) === 1);

/**
 * The point in the centre's plane that lies x and y pixels from the middle.
 * @param {Camera} camera
 * @param {number} x
 * @param {number} y
 */
export function pointAt(camera, x, y) {
  const {right, down} = basis(camera);
  return along(along(camera.center, right, x * camera.pixelSize), down, y * camera.pixelSize);
}

/**
 * Maps a point to pixels right of, below and behind the middle. Behind the eye gives NaN.
 * @param {Camera} camera
 * @returns {(point: Vector) => Vector}
 */
export function projection(camera) {
  const {right, down, forward} = basis(camera);
  const eye = camera.size[1] / 2 / Math.tan((camera.fov * Math.PI) / 360);
  return (point) => {
    const offset = along(point, camera.center, -1);
    const [x, y, depth] = [right, down, forward].map(
      (axis) => dot(offset, axis) / camera.pixelSize,
    );
    const spread = depth > -eye ? 1 + depth / eye : NaN;
    return [x / spread, y / spread, depth];
  };
}

/**
 * The pixel size that fits a box into the picture.
 * @param {Angles} angles
 * @param {number[]} size
 * @param {Vector} extent
 */
export function fittingPixelSize(angles, size, extent) {
  const {right, down} = basis(angles);
  return Math.max(
    ...[right, down].map((axis, side) => dot(axis.map(Math.abs), extent) / size[side]),
  );
}
