// What is worth showing of a schema.

import { isDuration } from "./numbers.js";
import { fieldOf } from "./sql.js";

export const LISTED_KEYS = 8;

/**
 * @param {string} title
 * @param {Measure[]} measures
 * @param {Partial<Panel>} more
 * @returns {Panel}
 */
const panel = (title, measures, more = {}) => ({
  title,
  shape: "line",
  measures,
  asides: [],
  colour: 0,
  ...more,
});

/** @param {Field} field */
function unitOf({ name, unit }) {
  return (unit ? /^(B|bytes?)$/.test(unit) : /(^|[_.])bytes($|_sent$)/.test(name)) ? "bytes" : unit;
}

/** @param {Field} field */
function uniques({ name, sql }) {
  return panel(`Unique ${name}`, [{ label: "unique", sql: `approx_count_distinct(${sql})` }], {
    colour: 1,
  });
}

/** @param {Field} field */
function percentiles(field) {
  const measures = [50, 95, 99].map((n) => ({
    label: `p${n}`,
    sql: `percentile(${field.sql}, 0.${n})`,
  }));
  return panel(`Percentiles of ${field.name}`, measures, { unit: unitOf(field) });
}

/** @param {Field} field */
function statistics(field) {
  const [sum, avg, min, max] = ["sum", "avg", "min", "max"].map((label) => ({
    label,
    sql: `${label}(${field.sql})`,
  }));
  const unit = unitOf(field);
  return isDuration(unit)
    ? panel(`Average ${field.name}`, [avg], { unit, asides: [min, max], colour: 2 })
    : panel(`Total ${field.name}`, [sum], { unit, asides: [avg, max] });
}

/**
 * @param {Field} field
 * @param {Field} [weight]
 */
function topKeys({ name, sql }, weight) {
  const measure = {
    label: "top",
    sql: `top(${sql}, ${LISTED_KEYS}${weight ? `, ${weight.sql}` : ""})`,
  };
  return panel(weight ? `Top ${name} by ${weight.name}` : `Top ${name}`, [measure], {
    shape: "ranking",
    unit: weight && unitOf(weight),
  });
}

/**
 * By kind of sketch, in the order of the page.
 * @type {[string[], (field: Field, weight?: Field) => Panel][]}
 */
const MAKERS = [
  [["distinct", "set"], uniques],
  [["histogram", "quantile", "tdigest"], percentiles],
  [["stats"], statistics],
  [["topk"], topKeys],
];

/** @param {FileFacts} file */
function serverErrors(file) {
  const status = file.dims.includes("status") && fieldOf(file, "status");
  if (!status || status.type !== "int") return [];
  const sql = `count_if(${status.sql} >= 500) / count(*)`;
  return [
    panel("Share with status 500 or above", [{ label: "share", sql }], { unit: "%", colour: 3 }),
  ];
}

/** @param {FileFacts} file */
export function panelsFor(file) {
  const sorts = MAKERS.map(([kinds, make]) =>
    file.sketches
      .filter(({ kind }) => kinds.includes(kind))
      .map(({ field, weight }) =>
        make(fieldOf(file, field), weight ? fieldOf(file, weight) : undefined),
      ),
  );
  // The first screen has one of each sort.
  const panels = [
    ...sorts.flatMap((sort) => sort.slice(0, 1)),
    ...serverErrors(file),
    ...sorts.flat(),
  ];
  const events = panel("Events", [{ label: "events", sql: "count(*)" }]);
  // Two sketches of one field may answer the same question.
  const distinct = new Map(panels.map((made) => [made.measures[0].sql, made]));
  return [events, ...distinct.values()];
}

/**
 * The sketches that answer only about a key that is named.
 * @param {FileFacts} file
 */
export function lookupsFor(file) {
  const functions = new Map([
    ["frequency", { label: "Events", name: "approx_frequency" }],
    ["bloom", { label: "Seen", name: "might_contain" }],
  ]);
  return file.fields.flatMap((field) => {
    const calls = file.sketches.flatMap((sketch) =>
      sketch.field === field.name ? (functions.get(sketch.kind) ?? []) : [],
    );
    return calls.length > 0 ? [{ field, calls }] : [];
  });
}
