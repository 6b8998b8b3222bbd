// The schema, beside the SQL box.

import { clockOf } from "./clock.js";
import { button, html } from "./dom.js";
import { fieldOf } from "./sql.js";

/**
 * @param {string} title
 * @param {HTMLElement[]} items
 */
export function sideList(title, items) {
  return items.length > 0 && html("section", {}, html("h2", {}, title), html("ul", {}, ...items));
}

/**
 * @param {FileFacts} file
 * @param {(text: string) => void} insert
 */
export function schemaLists(file, insert) {
  /** @type {(sql: string, detail: string) => HTMLElement} */
  const name = (sql, detail) =>
    html(
      "li",
      {},
      button({}, () => insert(sql), html("code", {}, sql), html("small", {}, detail)),
    );
  const dims = file.dims.map((dim) => fieldOf(file, dim)).map(({ sql, type }) => name(sql, type));
  const sketched = file.fields.flatMap((field) => {
    const kinds = file.sketches
      .filter((sketch) => sketch.field === field.name)
      .map(({ kind, weight }) => (weight ? `${kind} by ${weight}` : kind));
    return kinds.length > 0 ? name(field.sql, kinds.join(", ")) : [];
  });
  const tiers = file.tiers.map(({ width, keep, complete_from: from }) => {
    const cut = from && file.seen && Date.parse(from) > Date.parse(file.seen.from);
    const kept = cut
      ? `from ${clockOf(file).moment(Date.parse(from))}`
      : `kept ${keep ?? "for ever"}`;
    return html("li", {}, html("div", {}, html("code", {}, width), html("small", {}, kept)));
  });
  return [
    sideList("Filter and group by", [name(file.time, "time"), ...dims]),
    sideList("Sketches", sketched),
    sideList("Cells", tiers),
  ];
}
