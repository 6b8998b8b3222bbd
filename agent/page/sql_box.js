// The SQL box, with examples and the schema beside it.

import { Refusal, fetchTimeline, query } from "./api.js";
import { button, errorBox, fill, html, refill } from "./dom.js";
import { editor } from "./editor.js";
import { examplesFor } from "./examples.js";
import { resultParts } from "./results.js";
import { schemaLists, sideList } from "./schema_list.js";
import { go } from "./view.js";

/** @returns {Tab} */
export function sqlBox() {
  const run = () => go({ sql: box.text() });
  const box = editor(run);
  const problem = html("div");
  const results = html("div", { class: "answers" });
  const side = html("aside", { class: "card side", "aria-label": "Examples and schema" });
  const actions = [
    button({ class: "primary" }, run, "Run"),
    html("small", {}, "Ctrl or ⌘ + Enter"),
  ];
  const input = [box.element, problem, html("div", { class: "row" }, ...actions)];

  /** @type {Tab["show"]} */
  const show = async (file, view, signal) => {
    if (view.sql) box.set(view.sql);
    const examples = examplesFor(file, await fetchTimeline({}, signal));
    const links = examples.map(({ title, sql }) =>
      html(
        "li",
        {},
        button({ class: "example", "data-place": title }, () => go({ sql }), title),
      ),
    );
    refill(side, sideList("Examples", links), ...schemaLists(file, box.insert));
    if (!view.sql) box.set(examples[0].sql);

    const sql = box.text();
    const started = performance.now();
    try {
      const result = await query(sql, signal);
      fill(problem);
      fill(results, ...resultParts(result, file, performance.now() - started));
    } catch (error) {
      if (signal.aborted) return;
      const placed = error instanceof Refusal && box.text() === sql && error.place;
      fill(problem, errorBox(placed ? `${box.mark(placed)}: ${error.message}` : error));
      fill(results);
    }
  };

  const card = html("div", { class: "card input" }, ...input);
  return { element: html("div", { class: "workbench" }, card, results, side), show };
}
