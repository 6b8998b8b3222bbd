// A ranked list: a bar for each estimate, and a whisker for its interval.

import { describe, figure, keyLabel } from "./answers.js";
import { button, html } from "./dom.js";
import { reach } from "./scale.js";

/**
 * @typedef {{key: Key, answer: NumberAnswer, place?: string, chosen?: boolean,
 *   choose?: () => void}} Bar
 */

/**
 * @param {Interval} interval
 * @param {number} most
 */
function track({ value, lower, upper }, most) {
  /** @param {number} at */
  const percent = (at) => `${Math.min(Math.max((at / most) * 100, 0), 100)}%`;
  const bar = html("span", { class: "bar" });
  bar.style.width = percent(value);
  const element = html("span", { class: "track", "aria-hidden": "true" }, bar);
  if (lower !== upper) {
    const whisker = html("span", { class: upper === null ? "whisker open" : "whisker" });
    whisker.style.left = percent(lower ?? 0);
    whisker.style.width = percent((upper ?? most) - (lower ?? 0));
    element.append(whisker);
  }
  return element;
}

/**
 * @param {Bar[]} bars
 * @param {Quantity} quantity
 */
export function barList(bars, quantity) {
  const most = bars.reduce((size, { answer }) => Math.max(size, reach(answer)), 0);
  const items = bars.map(({ key, answer, place, chosen, choose }) => {
    const parts = [keyLabel(key), figure(answer, quantity), track(answer, most || 1)];
    const attributes = { class: "entry", "data-place": place, "aria-pressed": String(chosen) };
    const entry = choose
      ? button(attributes, choose, ...parts)
      : html("div", { class: "entry" }, ...parts);
    return html("li", {}, entry);
  });
  const list = html("ol", { class: "bars" }, ...items);
  // All tracks leave room for the longest interval's text, so that they share one scale.
  const texts = [...list.querySelectorAll("small:not(.exact)")].map((text) => text.textContent);
  list.style.setProperty("--bounds", String(Math.max(0, ...texts.map(({ length }) => length + 1))));
  return list;
}

/**
 * @param {RankingAnswer} ranking
 * @param {Quantity} quantity
 */
export function rankingList({ value: keys, bound, unlisted_upper: rest }, quantity) {
  const bars = keys.map(({ key, ...interval }) => ({ key, answer: { ...interval, bound } }));
  const others = keys.length > 0 ? "Any other key" : "Any key";
  const limit = describe({ value: 0, lower: null, upper: rest, bound }, quantity).bounds;
  const remark = rest !== 0 ? `${others}: ${limit}` : keys.length === 0 && "No keys";
  return [barList(bars, quantity), remark && html("p", { class: "remark" }, remark)];
}
