// The value axis of a chart.

/**
 * How far an interval reaches, with room to show an upper end that is open.
 * @param {Interval} interval
 */
export function reach({ value, lower, upper }) {
  return upper ?? (lower === null ? value : Math.min(value * 1.15, Number.MAX_VALUE));
}

/** @typedef {{ticks: number[], share: (value: number) => number, logarithmic: boolean}} Scale */

/**
 * @param {number} least
 * @param {number} most
 * @param {boolean} whole
 * @returns {Scale}
 */
function linear(least, most, whole) {
  const rough = most / 4 - least / 4 || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const nice = [1, 2, 5, 10].find((n) => n * power * 1.25 >= rough) ?? 10;
  const step = Math.max(nice * power, whole ? 1 : 0);
  const first = Math.floor(least / step);
  const count = Math.max(Math.ceil(most / step) - first, 1);
  return {
    ticks: Array.from({ length: count + 1 }, (_, i) => (first + i) * step),
    share: (value) => (value / step - first) / count,
    logarithmic: false,
  };
}

/**
 * Straight near zero, so that zero has a place.
 * @param {number} smallest The least size worth telling from zero.
 * @param {number} most
 * @returns {Scale}
 */
function logarithmic(smallest, most) {
  const top = Math.ceil(Math.log10(most));
  const bottom = Math.max(Math.floor(Math.log10(smallest)), top - 12);
  const stride = Math.ceil((top - bottom + 1) / 5);
  const ticks = [0];
  for (let power = top; power >= bottom; power -= stride) ticks.push(10 ** power);
  /** @param {number} value */
  const bend = (value) => Math.asinh((2 * value) / 10 ** bottom);
  return { ticks, share: (value) => bend(value) / bend(10 ** top), logarithmic: true };
}

/**
 * Holds zero and every known end. It is logarithmic where one line would flatten another.
 * @param {Interval[][]} lines
 * @param {boolean} whole
 */
export function scaleFor(lines, whole) {
  let least = 0;
  let most = 0;
  for (const interval of lines.flat()) {
    least = Math.min(least, interval.lower ?? interval.value);
    most = Math.max(most, reach(interval));
  }
  const typical = Math.min(
    ...lines.map((line) => {
      const values = line.map(({ value }) => value).filter((value) => value > 0);
      return values.sort((a, b) => a - b)[values.length >> 1] ?? Infinity;
    }),
  );
  const flattened = lines.length > 1 && least === 0 && most > 200 * typical;
  return flattened ? logarithmic(typical, most) : linear(least, most, whole);
}
