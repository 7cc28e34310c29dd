// The shapes of what the server sends and what the page keeps. This module holds no code.

/**
 * @typedef {number[]} Vector x, y, z
 * @typedef {Record<string, any>} Options a part of a scene's JSON, keyed by option name
 * @typedef {Options & {channels?: Options[]}} Layer
 * @typedef {Options & {layers: Layer[]}} Scene
 *
 * @typedef {object} OptionRow
 * @property {string} name
 * @property {string} help
 * @property {string} default
 * @property {number} low
 * @property {number} high
 * @property {string[]} choices
 *
 * @typedef {{min: number, max: number, counts: number[]}} Histogram
 * @typedef {{name: string, count: number, color: string | null, shown: boolean}} Category
 *
 * @typedef {object} LayerInfo
 * @property {string} dtype
 * @property {number[]} to_world three rows of four
 * @property {{name: string, type: string, size: number}[]} [axes]
 * @property {number[] | null} times
 * @property {{shape: Record<string, number>}[]} [levels]
 * @property {{name: string, histogram?: Histogram}[]} [channels]
 * @property {{name: string, source: string}[]} [label_images]
 * @property {number} [count] of marks
 * @property {number} [time_points] of marks
 * @property {{name: string}[]} [fields]
 * @property {Category[]} [categories]
 *
 * @typedef {object} Description
 * @property {string} unit
 * @property {string} time_unit
 * @property {Record<string, number[]> | null} bounds
 * @property {Record<string, string[]>} colors each colour map's stops
 * @property {LayerInfo[]} layers
 *
 * @typedef {{scene: Scene, description: Description}} Resolved
 * @typedef {Resolved & {asked: Scene, options: OptionRow[]}} Start
 *
 * @typedef {object} Picked
 * @property {Record<string, number> | null} world
 * @property {(number | null)[]} values
 * @property {Record<string, string>} labels
 * @property {{row?: number, id?: string, fields?: Options}[]} marks
 *
 * @typedef {{azimuth: number, elevation: number, roll: number}} Angles degrees
 * @typedef {Angles & {pixelSize: number, fov: number}} Lens
 * @typedef {Lens & {center: Vector, size: number[]}} Camera sizes are in device pixels
 *
 * @typedef {object} Header of a message on the WebSocket
 * @property {number} [pane]
 * @property {number} id the view that it answers
 * @property {number} offset of this piece within the picture
 * @property {boolean} [more] further pieces follow
 * @property {string} [error]
 * @property {string} [notice]
 * @property {boolean} final lossless and at full size
 * @property {boolean} complete nothing stands in for missing data
 * @property {boolean} too_large for the memory budget
 * @property {number} wanted bricks
 * @property {number} resident
 * @property {number} level the one that the view asks for; a fraction blends two
 * @property {number} coarsest level drawn
 * @property {number[][]} [bricks] each a level, a corner and three edges
 *
 * @typedef {{seconds: number, easing: string, scene: Scene, thumbnail: string}} Keyframe
 *
 * @typedef {object} State all that survives a reload
 * @property {Scene} scene what the panes share; each adds its own mode and camera
 * @property {'2d' | 'planes' | '3d'} layout
 * @property {number} active the pane that is exported
 * @property {Vector} center
 * @property {Lens} slice
 * @property {Lens} volume
 * @property {string} mode of the 3D pane
 * @property {boolean} bricks show the level-of-detail overlay
 * @property {boolean} panel show the side panel
 * @property {boolean} movie show the keyframes
 * @property {Keyframe[]} keyframes
 */

export {};
