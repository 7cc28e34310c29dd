// Numbers, units and commands as people read them.

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * About `digits` significant digits, but a whole part in full.
 * @param {number} value
 */
export function short(value, digits = 4) {
  const whole = Math.abs(value) >= 10 ** digits;
  return String(whole ? Math.round(value) : Number(value.toPrecision(digits)));
}

/**
 * As many decimals as tell one `step` from the next.
 * @param {number} value
 * @param {number} step
 */
export function toStep(value, step) {
  return value.toFixed(clamp(Math.ceil(-Math.log10(step)), 0, 20)).replace(/^-(?=[0.]*$)/, '');
}

/**
 * Takes a decimal comma too; NaN if it is no number.
 * @param {string} text
 */
export function parseNumber(text) {
  // 1,000 could be either a thousand or one.
  if (!text.trim() || /^\s*-?[1-9]\d{0,2},\d{3}\s*$/.test(text)) return NaN;
  return Number(text.replace('\u2212', '-').replace(',', '.'));
}

/** @type {[string, string, number][]} name, symbol, metres */
const LENGTHS = [
  ['kilometer', 'km', 1e3],
  ['meter', 'm', 1],
  ['centimeter', 'cm', 1e-2],
  ['millimeter', 'mm', 1e-3],
  ['micrometer', 'µm', 1e-6],
  ['nanometer', 'nm', 1e-9],
  ['angstrom', 'Å', 1e-10],
  ['picometer', 'pm', 1e-12],
];

/** @type {Record<string, string>} */
const TIMES = {
  second: 's',
  millisecond: 'ms',
  microsecond: 'µs',
  minute: 'min',
  hour: 'h',
  day: 'd',
};

/** @param {string} unit */
export function symbol(unit) {
  const known = LENGTHS.find(([name]) => name === unit);
  return known ? known[1] : Object.keys(TIMES).includes(unit) ? TIMES[unit] : unit;
}

/**
 * In the largest unit that suits the whole series.
 * @param {number} time
 * @param {number} last time
 * @param {string} unit
 */
export function spellTime(time, last, unit) {
  const [name, seconds] =
    unit !== 'second' || last < 600 ? [unit, 1] : last < 36000 ? ['minute', 60] : ['hour', 3600];
  return `${short(time / seconds)} ${symbol(name)}`;
}

/**
 * A round length of at most `most`, with its label.
 * @param {number} most
 * @param {string} unit
 */
export function roundLength(most, unit) {
  const known = LENGTHS.find(([name]) => name === unit);
  const power = 10 ** Math.floor(Math.log10(most));
  const length = power * ([5, 2].find((factor) => factor * power <= most) || 1);
  if (!known) return {length, label: `${short(length)} ${unit}`};
  const metres = length * known[2];
  const [, name, size] =
    LENGTHS.find(
      ([, mark, each]) =>
        metres >= each * 0.999 && mark !== 'cm' && (mark !== 'Å' || unit === 'angstrom'),
    ) || known;
  return {length, label: `${short(metres / size)} ${name}`};
}

/**
 * A line that a POSIX shell splits into exactly these words.
 * @param {string[]} words
 */
export function shellLine(words) {
  return words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`))
    .join(' ');
}

/**
 * @param {string} name such as "label_opacity"
 * @returns {string} such as "Label opacity"
 */
export const sentence = (name) => name[0].toUpperCase() + name.slice(1).replace(/[-_]/g, ' ');
