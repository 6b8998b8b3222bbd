// What a chart shows, apart from how it is drawn.

import { isNumber } from "./answers.js";
import { parseSpan } from "./clock.js";

/**
 * The bucket of each row of a result that is grouped by time.
 * @param {Result} result
 */
export function bucketsOf({ columns, rows, ends }) {
  const time = columns.findIndex(({ shape }) => shape === "time");
  return rows.map((row, i) => parseSpan({ from: String(row[time]), to: ends[i] }));
}

/**
 * A bucket with no row, or with a NULL, ends a run: the line must not cross it.
 * @param {Plot} plot
 * @param {Series} series
 */
export function runsOf(plot, series) {
  /** @type {{bucket: Span, answer: NumberAnswer}[][]} */
  const runs = [];
  let end = NaN;
  for (const bucket of plot.buckets) {
    const answer = series.answers.get(bucket.from);
    if (!answer || !isNumber(answer)) continue;
    if (bucket.from !== end) runs.push([]);
    runs[runs.length - 1].push({ bucket, answer });
    end = bucket.to;
  }
  return runs;
}

/**
 * The buckets, and the stretches between them, which together cover the range.
 * @param {Plot} plot
 */
export function stretchesOf({ range, buckets }) {
  const stretches = [];
  let end = range.from;
  for (const bucket of buckets) {
    if (end < bucket.from) stretches.push({ from: end, to: bucket.from, empty: true });
    stretches.push({ ...bucket, empty: false });
    end = bucket.to;
  }
  if (end < range.to) stretches.push({ from: end, to: range.to, empty: true });
  return stretches;
}

/**
 * Whether the file's events start or stop well inside the bucket, so that its count looks low.
 * @param {Plot} plot
 * @param {Span} bucket
 */
export function isPartial({ file }, { from, to }) {
  if (!file.seen) return false;
  const seen = parseSpan(file.seen);
  return Math.min(to, seen.to) - Math.max(from, seen.from) < 0.9 * (to - from);
}

/**
 * @param {Plot} plot
 * @param {Span} span
 */
export function gapsIn({ file }, span) {
  return file.gaps.filter((gap) => {
    const { from, to } = parseSpan(gap);
    return from < span.to && span.from < to;
  });
}
