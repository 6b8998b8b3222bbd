// Chooses values of one dimension.

import { describe, keyLabel, keyText } from "./answers.js";
import { button, fill, form, html, menu, refill } from "./dom.js";
import { MOST_VALUES } from "./loader.js";
import { currentView, go, toggleFilter } from "./view.js";

/** @param {string} dim */
export function filterMenu(dim) {
  /** @type {Map<string, string>} Each value's count. */
  let counts = new Map();
  const summary = html("summary");
  const search = html("input", { "aria-label": `Find a value of ${dim}`, placeholder: "Find" });
  const list = html("div", { class: "choices" });
  const chosen = () => currentView().filters.get(dim) ?? [];

  const draw = () => {
    const values = chosen();
    const state = values.length > 2 ? `${values.length} values` : values.map(keyText).join(", ");
    fill(summary, html("span", {}, dim), " ", html("bdi", {}, state || "all"));
    summary.classList.toggle("active", values.length > 0);
    if (!element.open) return;
    const wanted = search.value.toLowerCase();
    const choices = [...new Set([...counts.keys(), ...values])]
      .filter((value) => keyText(value).toLowerCase().includes(wanted))
      .map((value) => {
        const checked = values.includes(value);
        const box = html("input", { type: "checkbox", checked, "data-place": `=${value}` });
        box.addEventListener("change", () => toggleFilter(dim, value));
        return html("label", {}, box, keyLabel(value), html("small", {}, counts.get(value)));
      });
    const unlisted = counts.size >= MOST_VALUES || choices.length === 0;
    refill(
      list,
      ...choices,
      unlisted && html("p", {}, "For another value, type it and press Enter."),
    );
  };
  const takeTyped = () => {
    const value = search.value;
    search.value = "";
    if (value) toggleFilter(dim, value);
  };
  const clear = () => go({ filters: currentView().filters.set(dim, []) });
  const tools = form({ class: "row" }, takeTyped, search, button({}, clear, "Clear"));
  const element = menu(summary, html("div", { class: "panel" }, tools, list));
  search.addEventListener("input", draw);
  element.addEventListener("toggle", draw);

  return {
    element,
    draw,
    /** @param {Result} breakdown */
    offer({ rows, columns }) {
      counts = new Map();
      for (const [key, answer] of /** @type {[Key, NumberAnswer][]} */ (rows)) {
        if (key === null || typeof key === "string")
          counts.set(key ?? "", describe(answer, columns[1]).value);
      }
      draw();
    },
  };
}
