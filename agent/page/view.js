// The view, which lives in the URL's fragment: that is never sent, so no proxy logs its keys.

const TEXTS = /** @type {const} */ (["last", "from", "to", "step", "sql"]);
const FILTER = "where.";

/** @returns {View} */
export function currentView() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const tab = parameters.get("tab") === "sql" ? "sql" : "overview";
  /** @type {View} */
  const view = { tab, last: "", from: "", to: "", step: "", sql: "", filters: new Map() };
  for (const name of TEXTS) view[name] = parameters.get(name) ?? "";
  for (const name of parameters.keys()) {
    if (name.startsWith(FILTER))
      view.filters.set(name.slice(FILTER.length), parameters.getAll(name));
  }
  return view;
}

/** @param {Partial<View>} changes */
export function linkTo(changes) {
  const view = { ...currentView(), ...changes };
  const parameters = new URLSearchParams(view.tab === "sql" ? { tab: "sql" } : {});
  for (const name of TEXTS) {
    if (view[name]) parameters.set(name, view[name]);
  }
  for (const [dim, values] of view.filters) {
    for (const value of values) parameters.append(FILTER + dim, value);
  }
  return `#${parameters}`;
}

/**
 * Shows the changed view, or the same one afresh.
 * @param {Partial<View>} changes
 */
export function go(changes) {
  const link = linkTo(changes);
  if (link !== linkTo({})) history.pushState(null, "", link);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/**
 * @param {string} dim
 * @param {string} value
 */
export function toggleFilter(dim, value) {
  const { filters } = currentView();
  const values = new Set(filters.get(dim));
  if (!values.delete(value)) values.add(value);
  go({ filters: filters.set(dim, [...values]) });
}
