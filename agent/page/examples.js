// Queries to start from, made from the file's own schema so that each of them runs.

import { Scope, fieldOf, literal } from "./sql.js";
import { lookupsFor, panelsFor } from "./panels.js";

/**
 * @param {FileFacts} file
 * @param {Timeline} timeline
 * @returns {{title: string, sql: string}[]}
 */
export function examplesFor(file, { range, step }) {
  const [events, ...panels] = panelsFor(file);
  /** @param {string} call */
  const firstOf = (call) => panels.find(({ measures }) => measures[0].sql.startsWith(call));
  const lines = ["approx_count_distinct", "percentile", "sum", "avg"].flatMap(
    (call) => firstOf(call) ?? [],
  );
  const summary = [events, ...lines.slice(0, 2)].map(({ measures }) => measures.at(-1)?.sql);
  const examples = [{ title: "Totals", sql: `SELECT ${summary.join(", ")}` }];
  if (!range) return examples;

  const scope = new Scope(file, range, step, new Map());
  for (const { title, measures } of [events, ...lines.slice(0, 2)])
    examples.push({ title: `${title} over time`, sql: scope.overTime(measures) });
  const ranking = firstOf("top");
  if (ranking) examples.push({ title: ranking.title, sql: `SELECT ${ranking.measures[0].sql}` });
  for (const dim of file.dims.slice(0, 2)) {
    const items = [fieldOf(file, dim).sql, ...summary].join(", ");
    const sql = `SELECT ${items}\nGROUP BY 1 ORDER BY 2 DESC LIMIT 20`;
    examples.push({ title: `Totals by ${dim}`, sql });
  }
  const set = file.sketches.find(({ kind }) => kind === "set");
  if (set) {
    const cut = `${literal(range.to)} - interval ${literal(step)}`;
    const operands = `${fieldOf(file, set.field).sql},\n  ${file.time} >= ${cut},\n  ${file.time} < ${cut}`;
    const sql = `SELECT approx_count_difference(${operands})`;
    examples.push({ title: `New ${set.field} in the last ${step}`, sql });
  }
  for (const { field, calls } of lookupsFor(file).slice(0, 1)) {
    const key = field.type === "ip" ? "192.0.2.7" : field.type === "text" ? "a key" : "1";
    const items = calls.map(({ name }) => `${name}(${field.sql}, ${literal(key)})`);
    examples.push({ title: `Look up one ${field.name}`, sql: `SELECT ${items.join(", ")}` });
  }
  return examples;
}
