// Draws answers over time: a line for the estimate and a band for its interval.

import { isNumber } from "./answers.js";
import { addCursor } from "./chart_cursor.js";
import { clockOf, parseSpan } from "./clock.js";
import { fill, html, svg } from "./dom.js";
import { shortNumber } from "./numbers.js";
import { gapsIn, isPartial, runsOf } from "./plot.js";
import { scaleFor } from "./scale.js";

const TOP = 10;
const BOTTOM = 24;
const RIGHT = 2;
const CHARACTER_WIDTH = 6.4;

/**
 * Where times and values fall, in pixels.
 * @typedef {{x: (time: number) => number, y: (value: number) => number, left: number,
 *   right: number, top: number, bottom: number}} Frame
 */

/** @param {number[][]} points */
const path = (points) => `M${points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;

/**
 * @param {Plot} plot
 * @param {{bucket: Span, answer: NumberAnswer}[]} run Buckets that touch.
 * @param {Frame} frame
 */
function drawRun(plot, run, frame) {
  const points = run.map(({ bucket, answer: { value, lower, upper } }) => {
    const unbounded = lower === null && upper === null;
    return {
      x: frame.x((bucket.from + bucket.to) / 2),
      y: frame.y(value),
      low: unbounded ? frame.y(value) : lower === null ? frame.bottom : frame.y(lower),
      high: unbounded ? frame.y(value) : upper === null ? frame.top : frame.y(upper),
      partial: isPartial(plot, bucket),
    };
  });
  if (points.length === 1) {
    const [{ x, y, low, high }] = points;
    return [
      svg("rect", { class: "band", x: x - 3, width: 6, y: high, height: low - high }),
      svg("circle", { class: "dot", cx: x, cy: y, r: 2 }),
    ];
  }
  const highs = points.map(({ x, high }) => [x, high]);
  const lows = points.map(({ x, low }) => [x, low]).reverse();
  const line = points.map(({ x, y }) => [x, y]);
  const from = points[0].partial ? 1 : 0;
  const to = line.length - (points[line.length - 1].partial ? 1 : 0);
  const stubs = [line.slice(0, from + 1), line.slice(to - 1)].filter((stub) => stub.length > 1);
  return [
    svg("path", { class: "band", d: `${path([...highs, ...lows])}Z` }),
    from < to && svg("path", { class: "line", d: path(line.slice(from, to)) }),
    ...stubs.map((stub) => svg("path", { class: "line partial", d: path(stub) })),
  ];
}

/**
 * @param {Plot} plot
 * @param {Frame} frame
 */
function drawUnknowns(plot, frame) {
  /** @type {(name: string, span: Span, top: number) => SVGElement} */
  const shade = (name, { from, to }, top) => {
    const x = frame.x(Math.max(from, plot.range.from));
    const width = Math.max(frame.x(Math.min(to, plot.range.to)) - x, 1);
    return svg("rect", { class: name, x, width, y: top, height: frame.bottom - top });
  };
  /** @param {Span} bucket */
  const isNull = ({ from }) => plot.series.some(({ answers }) => answers.get(from)?.value === null);
  return [
    ...gapsIn(plot, plot.range).map((gap) => shade("gap", parseSpan(gap), frame.top)),
    ...plot.buckets.filter(isNull).map((bucket) => shade("unknown", bucket, frame.bottom - 4)),
  ];
}

/**
 * @param {Plot} plot
 * @param {Frame} frame
 */
function drawTimeAxis(plot, frame) {
  const most = Math.max(Math.floor((frame.right - frame.left) / 56), 2);
  return clockOf(plot.file)
    .ticks(plot.range, most)
    .flatMap(({ time, label }) => {
      const x = frame.x(time);
      const fits = x + (label.length * CHARACTER_WIDTH) / 2 < frame.right + 14;
      return [
        svg("path", { class: "axis", d: `M${x} ${frame.bottom}v4` }),
        fits && svg("text", { x, y: frame.bottom + 18, "text-anchor": "middle" }, label),
      ];
    });
}

/** @param {Plot} plot */
export function chart(plot) {
  const lines = plot.series.map(({ answers }) => [...answers.values()].filter(isNumber));
  const scale = scaleFor(lines, plot.quantity.whole);
  const labels = scale.ticks.map((tick) => (tick ? shortNumber(tick, plot.quantity.unit) : "0"));
  const left = Math.max(...labels.map(({ length }) => length), 3) * CHARACTER_WIDTH + 10;
  const picture = svg("svg", { "aria-hidden": "true" });
  const element = html("div", { class: "chart" }, picture);
  if (scale.logarithmic) element.append(html("small", { class: "scale" }, "log scale"));

  const { from, to } = plot.range;
  /** @type {Frame} */
  const frame = {
    left,
    top: TOP,
    right: left,
    bottom: TOP,
    x: (time) => left + ((time - from) / (to - from)) * (frame.right - left),
    y: (value) => frame.bottom - scale.share(value) * (frame.bottom - TOP),
  };
  const draw = () => {
    frame.right = element.clientWidth - RIGHT;
    frame.bottom = element.clientHeight - BOTTOM;
    if (frame.right <= left) return;
    const grid = scale.ticks.flatMap((tick, i) => [
      svg("path", { class: tick ? "grid" : "axis", d: `M${left} ${frame.y(tick)}H${frame.right}` }),
      svg("text", { x: left - 8, y: frame.y(tick) + 4, "text-anchor": "end" }, labels[i]),
    ]);
    const drawn = plot.series.map((series) => {
      const runs = runsOf(plot, series).flatMap((run) => drawRun(plot, run, frame));
      return svg("g", { class: `series colour-${series.colour}` }, ...runs);
    });
    fill(picture, ...drawUnknowns(plot, frame), ...grid, ...drawTimeAxis(plot, frame), ...drawn);
  };
  new ResizeObserver(draw).observe(element);
  addCursor(element, plot, frame);
  return element;
}
