// The overview: the controls, and a card for each thing that the schema can tell.

import { fetchTimeline } from "./api.js";
import { dimensionCard, lineCard, lookupCard, nullCard, rankingCard } from "./cards.js";
import { parseSpan } from "./clock.js";
import { button, errorBox, fill, html, noteList, refill } from "./dom.js";
import { filterMenu } from "./filter_menu.js";
import { loadDimensions, loadPanels } from "./loader.js";
import { lookupsFor, panelsFor } from "./panels.js";
import { presetOf, rangePicker } from "./range_picker.js";
import { readingCost } from "./results.js";
import { Scope } from "./sql.js";
import { go } from "./view.js";

const EMPTY_POLL_MS = 3000;
const LEGEND =
  "A band or whisker is the interval that holds the exact answer: for certain, or at the " +
  "confidence shown. A break in a line is a time with no data. Drag across a chart to zoom.";

/**
 * @param {string} name
 * @param {(HTMLElement | null | false)[]} cards
 */
function deck(name, cards) {
  return cards.some(Boolean) && html("div", { class: `deck ${name}` }, ...cards);
}

/** @param {FileFacts} file */
function emptyNotice(file) {
  return html(
    "section",
    { class: "card notice" },
    html("h2", {}, file.events > 0 ? "Every event has expired" : "No events yet"),
    html("p", {}, "The overview appears here as soon as some arrive."),
  );
}

/**
 * @param {Scope} scope
 * @param {string[]} notes
 * @param {AbortSignal} signal
 */
async function loadCards(scope, notes, signal) {
  const { file } = scope;
  const started = performance.now();
  const panels = panelsFor(file);
  const [loaded, breakdowns] = await Promise.all([
    loadPanels(panels, scope, signal),
    loadDimensions(scope, signal),
  ]);
  const results = [...loaded.results, ...breakdowns];
  const cost = readingCost(results, performance.now() - started);
  const cards = panels.map((panel) =>
    (panel.shape === "line" ? lineCard : rankingCard)(panel, loaded, scope),
  );
  /** @param {Panel["shape"]} shape */
  const cardsOf = (shape) => cards.filter((_, i) => panels[i].shape === shape);
  const dimensions = file.dims.map((dim, i) => dimensionCard(dim, breakdowns[i], scope));
  const lookups = lookupsFor(file).map((lookup) => lookupCard(lookup, scope));
  const unanswered = panels.filter((_, i) => !cards[i]);
  const parts = [
    noteList([...notes, ...results.flatMap((result) => result.notes)]),
    deck("lines", cardsOf("line")),
    deck("lists", [...cardsOf("ranking"), ...dimensions]),
    deck("lists", lookups),
    nullCard(unanswered, loaded),
    html("footer", {}, html("p", {}, LEGEND), html("p", {}, cost)),
  ];
  return { parts, breakdowns };
}

/**
 * @param {string[]} dims
 * @returns {Tab}
 */
export function overview(dims) {
  const range = rangePicker();
  const menus = dims.map(filterMenu);
  const filters = html("div", { class: "filters" }, ...menus.map(({ element }) => element));
  const refresh = button({}, () => go({}), "Refresh");
  const controls = html("div", { class: "controls" }, ...range.elements, refresh, filters);
  const body = html("div", { class: "answers" });

  /** @type {Tab["show"]} */
  const load = async (file, view, signal) => {
    const preset = presetOf(file, view);
    range.press(preset);
    for (const { draw } of menus) draw();
    const { from, to, step } = view;
    const last = preset === "all" ? "" : preset;
    const timeline = await fetchTimeline({ last, from, to, step }, signal);
    controls.hidden = !timeline.range;
    if (!timeline.range) {
      fill(body, emptyNotice(file));
      setTimeout(() => signal.aborted || go({}), EMPTY_POLL_MS);
      return;
    }
    range.show(file, parseSpan(timeline.range), timeline);
    // A link may come from a file with other dimensions.
    const known = new Map([...view.filters].filter(([dim]) => dims.includes(dim)));
    const strays = [...view.filters.keys()].filter((dim) => !known.has(dim));
    const notes = strays.map((dim) => `the filter on ${dim} is ignored, as that is no dimension`);
    const scope = new Scope(file, timeline.range, timeline.step, known);
    const { parts, breakdowns } = await loadCards(scope, [...timeline.notes, ...notes], signal);
    menus.forEach(({ offer }, i) => offer(breakdowns[i]));
    refill(body, ...parts);
  };

  return {
    element: html("div", {}, controls, body),
    show: (file, view, signal) =>
      load(file, view, signal).catch((error) => {
        if (!signal.aborted) fill(body, errorBox(error));
      }),
  };
}
