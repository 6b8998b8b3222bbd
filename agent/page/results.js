// Shows a query's result: a chart for each number if it is grouped by time, and a table.

import { figure, isNumber, isRanking, keyLabel, keyText } from "./answers.js";
import { rankingList } from "./bars.js";
import { chart } from "./chart.js";
import { html, noteList } from "./dom.js";
import { shortNumber } from "./numbers.js";
import { bucketsOf } from "./plot.js";

const MOST_ROWS = 500;
const MOST_KEYS = 1000;
const MOST_ENTRIES = 3000;
const MOST_CHARTED_ROWS = 20_000;
const MOST_CHARTS = 6;
const MOST_SERIES = 6;

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {Result[]} results
 * @param {number} milliseconds
 */
export function readingCost(results, milliseconds) {
  const cells = results.reduce((sum, { read }) => sum + read.cells, 0);
  const bytes = results.reduce((sum, { read }) => sum + read.bytes, 0);
  const time = shortNumber(Math.ceil(milliseconds), "ms");
  return `Read ${counted(cells, "cell")}, ${shortNumber(bytes, "bytes")} and 0 events in ${time}.`;
}

/**
 * One line for each set of dimensions' values.
 * @param {Result} result
 * @param {Span[]} buckets
 * @param {number} index
 */
function seriesOf({ columns, rows }, buckets, index) {
  /** @type {Map<string, Series>} */
  const series = new Map();
  for (const [i, row] of rows.entries()) {
    const keys = /** @type {Key[]} */ (row.filter((_, column) => columns[column].shape === "key"));
    const identity = JSON.stringify(keys);
    const name = keys.map(keyText).join(", ") || columns[index].name;
    const line = series.get(identity) ?? { name, colour: series.size, answers: new Map() };
    // A dimension that is grouped by and not selected gives one time several rows.
    if (line.answers.has(buckets[i].from)) return [];
    line.answers.set(buckets[i].from, /** @type {NumberAnswer} */ (row[index]));
    series.set(identity, line);
  }
  return [...series.values()];
}

/**
 * @param {Result} result
 * @param {FileFacts} file
 */
function charts(result, file) {
  if (result.ends.length < 2 || result.rows.length > MOST_CHARTED_ROWS) return [];
  const ofRows = bucketsOf(result);
  const buckets = [...new Map(ofRows.map((bucket) => [bucket.from, bucket])).values()];
  buckets.sort((a, b) => a.from - b.from);
  const range = { from: buckets[0].from, to: buckets[buckets.length - 1].to };
  const drawable = [...result.columns.entries()].filter(
    ([i, { shape }]) =>
      shape === "interval" && result.rows.some((row) => isNumber(/** @type {Answer} */ (row[i]))),
  );
  return drawable.slice(0, MOST_CHARTS).flatMap(([index, quantity]) => {
    const all = seriesOf(result, ofRows, index);
    if (all.length === 0) return [];
    const series = all.slice(0, MOST_SERIES);
    const title = quantity.name;
    const names = series.map(({ name }, i) => html("bdi", { class: `swatch colour-${i}` }, name));
    const rest = all.length > series.length && `and ${all.length - series.length} not drawn`;
    return html(
      "section",
      { class: "card" },
      html("header", {}, html("h2", {}, title)),
      series[0].name !== title && html("p", { class: "legend" }, ...names, rest),
      chart({ title, file, range, buckets, series, quantity, absence: "No row" }),
    );
  });
}

/**
 * @param {Key | Answer} datum
 * @param {Column} column
 */
function cell(datum, column) {
  if (column.shape === "time")
    return html("td", { class: "time" }, String(datum).replace("T", " "));
  if (column.shape === "key") return html("td", {}, keyLabel(/** @type {Key} */ (datum)));
  const answer = /** @type {Answer} */ (datum);
  if (!isRanking(answer)) return html("td", {}, figure(answer, column));
  if (answer.value.length <= MOST_KEYS) return html("td", {}, ...rankingList(answer, column));
  const [list] = rankingList({ ...answer, value: answer.value.slice(0, MOST_KEYS) }, column);
  return html("td", {}, list, `The first ${counted(MOST_KEYS, "key")} are shown.`);
}

/**
 * @param {Result} result
 * @param {FileFacts} file
 * @param {number} milliseconds
 */
export function resultParts(result, file, milliseconds) {
  const { columns, rows } = result;
  const headings = columns.map(({ name }) => html("th", { scope: "col" }, name));
  const lines = [];
  let entries = 0;
  for (const row of rows) {
    if (lines.length === MOST_ROWS || entries >= MOST_ENTRIES) break;
    const line = html("tr", {}, ...row.map((datum, i) => cell(datum, columns[i])));
    entries += line.querySelectorAll("td, li").length;
    lines.push(line);
  }
  const head = html("thead", {}, html("tr", {}, ...headings));
  const table = html("table", {}, head, html("tbody", {}, ...lines));
  const cut = rows.length > lines.length ? `, cut here to the first ${lines.length}` : "";
  const summary = `${counted(rows.length, "row")}${cut}. ${readingCost([result], milliseconds)}`;
  const drawn = charts(result, file);
  return [
    noteList(result.notes),
    drawn.length > 0 && html("div", { class: "deck" }, ...drawn),
    html(
      "div",
      { class: "card table", tabindex: 0, role: "region", "aria-label": "Result" },
      table,
    ),
    html("footer", { role: "status" }, summary),
  ];
}
