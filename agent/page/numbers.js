// Numbers as text: to the digits that the error allows, with the ends of intervals rounded outward.

/** @typedef {[size: number, suffix: string]} Prefix */

/** @type {Map<string, Prefix[]>} */
const PREFIXES = new Map([
  ["%", [[0.01, "%"]]],
  ["bytes", ["B", "kB", "MB", "GB", "TB", "PB"].map((name, i) => [1000 ** i, ` ${name}`])],
  ...["ns", "us", "ms", "s"].map((unit, own) => {
    /** @type {Prefix[]} */
    const prefixes = ["ns", "µs", "ms", "s"].slice(own).map((name, i) => [1000 ** i, ` ${name}`]);
    return /** @type {const} */ ([unit, prefixes]);
  }),
]);
/** @type {Prefix[]} */
const PLAIN = [
  [1, ""],
  [1e3, " k"],
  [1e6, " M"],
  [1e9, " G"],
  [1e12, " T"],
];

/** @param {string} unit */
export function isDuration(unit) {
  return ["ns", "us", "ms", "s"].includes(unit);
}

/**
 * @param {number} size
 * @param {string} unit
 * @param {number} plainBelow A number with no unit takes no prefix below this.
 * @returns {Prefix}
 */
function prefixFor(size, unit, plainBelow) {
  // "18 M kg" would read as a unit of its own.
  const prefixes = PREFIXES.get(unit) ?? (unit ? [[1, ` ${unit}`]] : PLAIN);
  if (prefixes === PLAIN && size < plainBelow) return PLAIN[0];
  return prefixes.findLast(([least]) => size >= least) ?? prefixes[0];
}

/** @type {Map<string, Intl.NumberFormat>} */
const styles = new Map();

/**
 * @param {number} value
 * @param {Prefix} prefix
 * @param {number} digits
 * @param {"halfExpand" | "floor" | "ceil"} roundingMode
 */
function write(value, [size, suffix], digits, roundingMode = "halfExpand") {
  // Division leaves noise in the last digit, which must not round an end further out.
  const scaled = size === 1 ? value : Number((value / size).toPrecision(15));
  const extreme = scaled !== 0 && Math.abs(magnitude(scaled) - 6) > 12;
  const key = `${digits} ${roundingMode} ${extreme}`;
  const style =
    styles.get(key) ??
    new Intl.NumberFormat("en-US", {
      maximumSignificantDigits: digits,
      roundingMode,
      notation: extreme ? "scientific" : "standard",
    });
  styles.set(key, style);
  return style.format(scaled + 0).replace(/^-/, "−") + suffix;
}

/** @param {number} value */
function magnitude(value) {
  return Math.floor(Math.log10(Math.abs(value)));
}

/**
 * @param {number} value
 * @param {string} unit
 */
export function shortNumber(value, unit) {
  return write(value, prefixFor(Math.abs(value), unit, 0), 3);
}

/**
 * An end that is not known is empty.
 * @param {Interval} interval
 * @param {Quantity} quantity
 */
export function roundInterval({ value, lower, upper }, { unit, whole }) {
  const error = lower === null || upper === null ? 0 : upper / 2 - lower / 2;
  /**
   * @param {number | null} at
   * @param {"floor" | "ceil"} [outward]
   */
  const text = (at, outward) => {
    if (at === null) return "";
    const prefix = prefixFor(Math.abs(at), unit, error >= 1000 ? 1e6 : Infinity);
    // Exact counts keep every digit. A third digit helps to compare rows, whatever the error.
    const all = Math.max(
      prefix[0] === 1 ? magnitude(at) + 1 : 0,
      lower === upper && lower !== null ? 4 : 3,
    );
    const wanted = error > 0 && at !== 0 ? magnitude(at) - magnitude(error) + 1 : all;
    const digits = Math.min(Math.max(wanted, 3), 17);
    const round = { floor: Math.floor, ceil: Math.ceil, none: Math.round }[outward ?? "none"];
    return write(whole ? round(at) : at, prefix, digits, outward);
  };
  return { value: text(value), lower: text(lower, "floor"), upper: text(upper, "ceil") };
}
