// Shows whatever view the URL names.

import { Refusal, fetchFile } from "./api.js";
import { clockOf, roughly } from "./clock.js";
import { button, errorBox, fill, html } from "./dom.js";
import { overview } from "./overview.js";
import { counted } from "./results.js";
import { sqlBox } from "./sql_box.js";
import { tokenForm } from "./token.js";
import { currentView, linkTo } from "./view.js";

const [main, name, facts, nav] = ["main", "name", "facts", "tabs"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);
const links = { overview: html("a", {}, "Overview"), sql: html("a", {}, "SQL") };

/** @type {{dims: string, overview: Tab, sql: Tab} | undefined} */
let tabs;
let loading = new AbortController();

/**
 * @param {FileFacts} file
 * @param {View} view
 */
function showMasthead(file, view) {
  document.title = `${file.name} · sketchdb`;
  fill(name, file.name);
  const age = file.seen && Date.parse(file.now) - Date.parse(file.seen.to);
  const newest = age !== null && `newest ${age < 10_000 ? "just now" : `${roughly(age)} ago`}`;
  const parts = [counted(file.events, "event"), newest, clockOf(file).zone];
  fill(facts, parts.filter(Boolean).join(" · "));
  for (const tab of /** @type {const} */ (["overview", "sql"])) {
    links[tab].href = linkTo({ tab });
    links[tab].ariaCurrent = tab === view.tab ? "page" : null;
  }
  if (!nav.hasChildNodes()) fill(nav, links.overview, links.sql);
}

/** @param {unknown} error */
function showFailure(error) {
  if (error instanceof Refusal && error.needsToken) return fill(main, tokenForm(error, show));
  const retry = button({}, show, "Try again");
  return fill(main, html("div", { class: "card notice" }, errorBox(error), retry));
}

async function show() {
  loading.abort();
  loading = new AbortController();
  const { signal } = loading;
  main.ariaBusy = "true";
  try {
    const view = currentView();
    const file = await fetchFile(signal);
    showMasthead(file, view);
    const dims = JSON.stringify(file.dims);
    if (tabs?.dims !== dims) tabs = { dims, overview: overview(file.dims), sql: sqlBox() };
    const tab = tabs[view.tab];
    if (!tab.element.isConnected) {
      fill(main, tab.element);
      scrollTo(0, 0);
    }
    await tab.show(file, view, signal);
  } catch (error) {
    if (!signal.aborted) showFailure(error);
  }
  if (!signal.aborted) main.ariaBusy = "false";
}

addEventListener("hashchange", show);
void show();
