// Fetches the answers for the overview in few queries, since each query reads every cell again.

import { query } from "./api.js";

const PANELS_PER_QUERY = 16;
export const MOST_VALUES = 200;

/** @typedef {Awaited<ReturnType<typeof loadPanels>>} Loaded */

/**
 * @param {Panel[]} panels
 * @param {(panel: Panel) => Measure[]} measuresOf
 * @param {(measures: Measure[]) => Promise<Result>} ask
 * @param {number} keys How many columns come before the measures.
 */
async function askInBatches(panels, measuresOf, ask, keys) {
  /** @type {Measure[][]} */
  const batches = [];
  for (let i = 0; i < panels.length; i += PANELS_PER_QUERY)
    batches.push(panels.slice(i, i + PANELS_PER_QUERY).flatMap(measuresOf));
  const results = await Promise.all(batches.map(ask));
  /** @param {Measure} measure */
  const find = (measure) => {
    const batch = batches.findIndex((measures) => measures.includes(measure));
    return { result: results[batch], index: keys + batches[batch].indexOf(measure) };
  };
  return { find, results };
}

/**
 * @param {Panel[]} panels
 * @param {import("./sql.js").Scope} scope
 * @param {AbortSignal} signal
 */
export async function loadPanels(panels, scope, signal) {
  const [lines, totals] = await Promise.all([
    askInBatches(
      panels.filter(({ shape }) => shape === "line"),
      (panel) => panel.measures,
      (measures) => query(scope.overTime(measures), signal),
      1,
    ),
    askInBatches(
      panels,
      (panel) => [...panel.measures, ...panel.asides],
      (measures) => query(scope.totals(measures), signal),
      0,
    ),
  ]);
  return {
    results: [...lines.results, ...totals.results],
    overTime: lines.find,
    /** @param {Measure} measure */
    total(measure) {
      const { result, index } = totals.find(measure);
      return {
        answer: /** @type {Answer} */ (result.rows[0][index]),
        column: result.columns[index],
      };
    },
  };
}

/**
 * Each leaves out its own filter, so that the other values stay on offer.
 * @param {import("./sql.js").Scope} scope
 * @param {AbortSignal} signal
 */
export function loadDimensions(scope, signal) {
  return Promise.all(
    scope.file.dims.map((dim) => query(scope.breakdown(dim, MOST_VALUES), signal)),
  );
}
