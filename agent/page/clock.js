// Times as the file's clock shows them. The browser's own zone never matters.

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const MONTH = 30 * DAY;
const MONDAY = Date.UTC(2000, 0, 3);
const TICK_STEPS = [
  ...[1, 5, 15, 30].flatMap((n) => [n * SECOND, n * MINUTE]),
  ...[2, 10].map((n) => n * MINUTE),
  ...[1, 2, 3, 6, 12].map((n) => n * HOUR),
  ...[1, 2, 7, 14].map((n) => n * DAY),
  ...[1, 3, 6, 12, 24, 60, 120, 600, 1200, 12_000, 60_000].map((n) => n * MONTH),
].sort((a, b) => a - b);

/** @param {Intl.DateTimeFormatOptions} options */
const style = (options) => new Intl.DateTimeFormat("en-US", { timeZone: "UTC", ...options });
const YEAR_STYLE = style({ year: "numeric" });
const MONTH_STYLE = style({ month: "short" });
const DAY_STYLE = style({ month: "short", day: "numeric" });
const DATE_STYLE = style({ month: "short", day: "numeric", year: "numeric" });

/** @param {number} local */
const timeOfDay = (local) => new Date(local).toISOString().slice(-13, local % MINUTE ? -5 : -8);

/** @param {{from: string | null, to: string | null}} span */
export function parseSpan({ from, to }) {
  // Date.parse drops microseconds, and an end must not move back onto its start.
  const end = to ? Date.parse(to) + Number(/\.\d{4}/.test(to)) : Infinity;
  return { from: from ? Date.parse(from) : -Infinity, to: end };
}

/** @param {number} time */
export function isoTime(time) {
  return new Date(time).toISOString().replace(".000", "");
}

/** @param {number} length */
export function roughly(length) {
  /** @type {[number, string][]} */
  const units = [
    [365 * DAY, "years"],
    [DAY, "days"],
    [HOUR, "hours"],
    [MINUTE, "minutes"],
  ];
  const [size, name] = units.find(([unit]) => length >= 2 * unit) ?? [SECOND, "seconds"];
  return `${Math.max(Math.floor(length / size), 2)} ${name}`;
}

export class Clock {
  /** @param {string} zone */
  constructor(zone) {
    try {
      this.offsets = style({ timeZone: zone, timeZoneName: "longOffset" });
      this.zone = zone;
    } catch {
      // The zone is newer than the browser.
      this.offsets = style({ timeZoneName: "longOffset" });
      this.zone = "UTC";
    }
  }

  /**
   * What the clock reads, as the instant at which a clock in UTC reads the same.
   * @param {number} time
   */
  local(time) {
    const [, sign, hours, minutes, seconds] =
      /GMT([+-])(\d+):(\d+):?(\d*)/.exec(this.offsets.format(time)) ?? [];
    if (!sign) return time;
    const offset = Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND;
    return sign === "-" ? time - offset : time + offset;
  }

  /** @param {number} local */
  instant(local) {
    const guess = 2 * local - this.local(local);
    return local - (this.local(guess) - guess);
  }

  /** @param {number} time */
  moment(time) {
    const local = this.local(time);
    return `${DATE_STYLE.format(local)}, ${timeOfDay(local)}`;
  }

  /** @param {Span} span */
  span(span) {
    const from = this.local(span.from);
    const to = this.local(span.to);
    if (from % DAY === 0 && to % DAY === 0 && to > from)
      return DATE_STYLE.formatRange(from, to - DAY).replace(/\s*–\s*/, " to ");
    const short = to - from < DAY && (Math.floor(from / DAY) + 1) * DAY >= to;
    const text = `${this.moment(span.from)} to ${short ? timeOfDay(to) : this.moment(span.to)}`;
    const misleads = to - from !== span.to - span.from && to - from < DAY;
    return misleads ? `${text} (the clock changes)` : text;
  }

  /**
   * Round readings of the clock for an axis, about `most` of them or fewer.
   * @param {Span} span
   * @param {number} most
   */
  ticks(span, most) {
    const step = TICK_STEPS.find((size) => size * most >= span.to - span.from) ?? Infinity;
    const first = new Date(this.local(span.from));
    const ticks = [];
    for (let i = 0; i <= most + 1; ++i) {
      const months = step / MONTH;
      const month = first.getUTCFullYear() * 12 + first.getUTCMonth();
      const local =
        step < MONTH
          ? (Math.floor((first.getTime() - MONDAY) / step) + i) * step + MONDAY
          : new Date(0).setUTCFullYear(0, (Math.floor(month / months) + i) * months);
      if (Number.isNaN(local)) break;
      const time = this.instant(local);
      if (time < span.from || time > span.to || this.local(time) !== local) continue;
      const monthStyle = new Date(local).getUTCMonth() === 0 ? YEAR_STYLE : MONTH_STYLE;
      const date = (step < MONTH ? DAY_STYLE : monthStyle).format(local);
      ticks.push({ time, label: local % DAY ? timeOfDay(local) : date });
    }
    return ticks;
  }
}

/** @type {Map<string, Clock>} */
const clocks = new Map();

/** @param {FileFacts} file */
export function clockOf({ timezone }) {
  const clock = clocks.get(timezone) ?? new Clock(timezone);
  clocks.set(timezone, clock);
  return clock;
}
