// Answers and keys in words.

import { html } from "./dom.js";
import { roundInterval, shortNumber } from "./numbers.js";

/**
 * @param {Answer} answer
 * @returns {answer is NumberAnswer}
 */
export function isNumber(answer) {
  return typeof answer.value === "number";
}

/**
 * @param {Answer} answer
 * @returns {answer is RankingAnswer}
 */
export function isRanking(answer) {
  return Array.isArray(answer.value);
}

/** @param {YesOrNoAnswer} answer */
function yesOrNo({ value, bound, false_positive_rate: rate }) {
  if (!value) return { value: "no", bounds: bound === "none" ? "no bound" : "certain" };
  if (bound === "none") return { value: "maybe", bounds: "no bound" };
  if (rate === null) return { value: "maybe", bounds: "perhaps only outside the range" };
  const chance = rate < 1e-6 ? "under 0.0001%" : shortNumber(rate, "%");
  return { value: "probably", bounds: `false positive rate ${chance}` };
}

/**
 * @param {NumberAnswer | YesOrNoAnswer | NullAnswer} answer
 * @param {Quantity} quantity
 */
export function describe(answer, quantity) {
  if (answer.value === null) return { value: "NULL", bounds: answer.reason };
  if (!isNumber(answer)) return yesOrNo(answer);
  const { value, lower, upper } = roundInterval(answer, quantity);
  const confidence = answer.bound.endsWith("%") ? ` (${answer.bound})` : "";
  if (!lower && !upper) return { value, bounds: "no bound" };
  if (!upper) return { value, bounds: `at least ${lower}${confidence}` };
  if (!lower) return { value, bounds: `at most ${upper}${confidence}` };
  if (answer.lower === answer.upper)
    return { value, bounds: confidence ? `± 0${confidence}` : "exact" };
  const unit = / \D+$/.exec(upper)?.[0];
  const start = unit && lower.endsWith(unit) ? lower.slice(0, -unit.length) : lower;
  return { value, bounds: `${start} to ${upper}${confidence}` };
}

/**
 * The value, followed by its interval or by the reason for a NULL.
 * @param {NumberAnswer | YesOrNoAnswer | NullAnswer} answer
 * @param {Quantity} quantity
 */
export function figure(answer, quantity) {
  const { value, bounds } = describe(answer, quantity);
  return html(
    "span",
    { class: answer.value === null ? "figure null" : "figure" },
    html("b", { title: isNumber(answer) && String(answer.value) }, value),
    " ",
    html("small", { class: bounds === "exact" && "exact" }, bounds),
  );
}

/**
 * Control characters and direction marks are spelled out, so that a key cannot pass for another.
 * @param {string} text
 */
export function printable(text) {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** @param {Key} key */
export function keyText(key) {
  if (!key) return "NULL";
  return typeof key === "string" ? printable(key) : "(overflow)";
}

/** @param {Key} key */
export function keyLabel(key) {
  const special = !key || typeof key !== "string";
  return html("bdi", { class: special ? "key special" : "key", title: keyText(key) }, keyText(key));
}
