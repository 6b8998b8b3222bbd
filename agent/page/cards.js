// The cards of the overview.

import { figure, isNumber, isRanking } from "./answers.js";
import { query } from "./api.js";
import { barList, rankingList } from "./bars.js";
import { chart } from "./chart.js";
import { isoTime, parseSpan } from "./clock.js";
import { errorBox, fill, form, html } from "./dom.js";
import { LISTED_KEYS } from "./panels.js";
import { bucketsOf } from "./plot.js";
import { literal } from "./sql.js";
import { go, linkTo, toggleFilter } from "./view.js";

/** @typedef {import("./sql.js").Scope} Scope */
/** @typedef {import("./loader.js").Loaded} Loaded */
/** @typedef {import("./dom.js").Child} Child */

/**
 * @param {string} title
 * @param {string} sql What gives the same answers in the SQL box, if anything.
 * @param {Child[]} children
 */
function card(title, sql, ...children) {
  const link = { href: linkTo({ tab: "sql", sql }), "aria-label": `Open ${title} as SQL` };
  const heading = html("header", {}, html("h2", {}, title), sql && html("a", link, "SQL"));
  return html("section", { class: "card", "aria-label": title }, heading, ...children);
}

/**
 * @param {Panel} panel
 * @param {Column} column
 * @returns {Quantity}
 */
const quantityOf = (panel, column) => ({ unit: panel.unit || column.unit, whole: column.whole });

/**
 * @param {Panel} panel
 * @param {Loaded} loaded
 */
function headline(panel, { total }) {
  /** @param {Measure} measure */
  const figureOf = (measure) => {
    const { answer, column } = total(measure);
    return !isRanking(answer) && figure(answer, quantityOf(panel, column));
  };
  /** @type {(measure: Measure, style: string) => HTMLElement} */
  const label = (measure, style) => html("span", { class: style }, measure.label);
  const [first, ...others] = panel.measures;
  // One sketch answers them all, so they are NULL together and for one reason.
  if (total(first).answer.value === null)
    return html("div", { class: "headline" }, figureOf(first));
  const figures = panel.measures.map((measure, i) =>
    others.length > 0
      ? html("div", { class: "several" }, label(measure, `swatch colour-${i}`), figureOf(measure))
      : figureOf(measure),
  );
  const asides = panel.asides.map((aside) =>
    html("div", {}, label(aside, "label"), figureOf(aside)),
  );
  const rest = asides.length > 0 && html("div", { class: "asides" }, ...asides);
  return html("div", { class: "headline" }, ...figures, rest);
}

/**
 * Nothing if there is no value to draw.
 * @param {Panel} panel
 * @param {Loaded} loaded
 * @param {Scope} scope
 */
export function lineCard(panel, loaded, scope) {
  const { result } = loaded.overTime(panel.measures[0]);
  const buckets = bucketsOf(result);
  const series = panel.measures.map((measure, place) => {
    const { index } = loaded.overTime(measure);
    const answers = result.rows.map((row) => /** @type {NumberAnswer} */ (row[index]));
    return {
      name: measure.label,
      colour: panel.colour + place,
      answers: new Map(answers.map((answer, i) => [buckets[i].from, answer])),
    };
  });
  const { answer, column } = loaded.total(panel.measures[0]);
  if (answer.value === null && ![...series[0].answers.values()].some(isNumber)) return null;
  const plot = chart({
    title: panel.title,
    file: scope.file,
    range: parseSpan(scope.range),
    buckets,
    series,
    quantity: quantityOf(panel, column),
    absence: scope.filters.size > 0 ? "No event matches" : "No events",
    zoom: ({ from, to }) => go({ last: "", step: "", from: isoTime(from), to: isoTime(to) }),
  });
  return card(panel.title, scope.overTime(panel.measures), headline(panel, loaded), plot);
}

/**
 * Nothing if the answer is NULL.
 * @param {Panel} panel
 * @param {Loaded} loaded
 * @param {Scope} scope
 */
export function rankingCard(panel, loaded, scope) {
  const { answer, column } = loaded.total(panel.measures[0]);
  if (!isRanking(answer)) return null;
  const list = rankingList(answer, quantityOf(panel, column));
  return card(panel.title, scope.totals(panel.measures), ...list);
}

/**
 * @param {Panel[]} panels
 * @param {Loaded} loaded
 */
export function nullCard(panels, loaded) {
  /** @type {Map<string, string[]>} */
  const titles = new Map();
  for (const { title, measures } of panels) {
    const { answer } = loaded.total(measures[0]);
    if (answer.value === null)
      titles.set(answer.reason, [...(titles.get(answer.reason) ?? []), title]);
  }
  const items = [...titles].flatMap(([reason, names]) => [
    html("dt", {}, names.join(", ")),
    html("dd", {}, figure({ value: null, reason }, { unit: "", whole: false })),
  ]);
  return items.length > 0 && card("No answer for this range", "", html("dl", {}, ...items));
}

/**
 * Nothing if no value but NULL has a count.
 * @param {string} dim
 * @param {Result} result
 * @param {Scope} scope
 */
export function dimensionCard(dim, { rows, columns }, scope) {
  const chosen = scope.filters.get(dim) ?? [];
  const all = rows.flatMap(
    /** @returns {import("./bars.js").Bar[]} */ (row) => {
      const [key, answer] = /** @type {[Key, Answer]} */ (row);
      if (!isNumber(answer)) return [];
      if (key !== null && typeof key !== "string") return [{ key, answer }];
      const value = key ?? "";
      const choose = () => toggleFilter(dim, value);
      return [{ key, answer, choose, chosen: chosen.includes(value), place: `${dim}=${value}` }];
    },
  );
  if (all.every(({ key }) => key === null)) return null;
  const bars = all.filter((bar, i) => i < LISTED_KEYS || !("choose" in bar) || bar.chosen);
  const more =
    bars.length < all.length && html("p", { class: "remark" }, "More in the filter above");
  const sql = scope.breakdown(dim, 100);
  return card(`Events by ${dim}`, sql, barList(bars, columns[1]), more);
}

/** @type {Map<string, string>} What was last looked up, by field. */
const typed = new Map();

/**
 * @param {ReturnType<typeof import("./panels.js").lookupsFor>[number]} lookup
 * @param {Scope} scope
 */
export function lookupCard({ field, calls }, scope) {
  const input = html("input", { "aria-label": `A value of ${field.name}`, required: true });
  input.value = typed.get(field.name) ?? "";
  const output = html("div", { class: "headline", role: "status" });
  const ask = async () => {
    const key = input.value;
    typed.set(field.name, key);
    const measures = calls.map(({ label, name }) => ({
      label,
      sql: `${name}(${field.sql}, ${literal(key)})`,
    }));
    const shown = await query(scope.totals(measures)).then(
      ({ rows, columns }) =>
        measures.map(({ label }, i) => {
          const answer = figure(/** @type {NumberAnswer} */ (rows[0][i]), columns[i]);
          return html("div", {}, html("span", { class: "label" }, label), answer);
        }),
      (error) => [errorBox(error)],
    );
    if (typed.get(field.name) === key) fill(output, ...shown);
  };
  if (input.value) void ask();
  const box = form({ class: "row" }, ask, input, html("button", {}, "Look up"));
  return card(`Look up one ${field.name}`, "", box, output);
}
