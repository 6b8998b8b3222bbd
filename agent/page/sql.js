// Writes SQL.

/** @param {string} text */
export function literal(text) {
  return `'${text.replaceAll("'", "''")}'`;
}

/**
 * @param {FileFacts} file
 * @param {string} name
 */
export function fieldOf(file, name) {
  const field = file.fields.find((known) => known.name === name);
  if (!field) throw new Error(`this file has no field ${literal(name)}`);
  return field;
}

/**
 * @param {Field} dim
 * @param {string[]} values An empty one stands for NULL.
 */
export function among(dim, values) {
  const known = values.filter(Boolean).map(literal);
  const tests = [
    ...(known.length === 1 ? [`${dim.sql} = ${known[0]}`] : []),
    ...(known.length > 1 ? [`${dim.sql} IN (${known.join(", ")})`] : []),
    ...(values.includes("") ? [`${dim.sql} IS NULL`] : []),
  ];
  return tests.length > 1 ? `(${tests.join(" OR ")})` : tests[0];
}

/** The events that the overview is about. */
export class Scope {
  /**
   * @param {FileFacts} file
   * @param {{from: string, to: string}} range
   * @param {string} step
   * @param {View["filters"]} filters
   */
  constructor(file, range, step, filters) {
    this.file = file;
    this.range = range;
    this.step = step;
    this.filters = filters;
  }

  /** @param {string} [except] A dimension whose own filter is left out. */
  where(except) {
    const { file, range } = this;
    const tests = [...this.filters]
      .filter(([dim]) => dim !== except)
      .map(([dim, values]) => among(fieldOf(file, dim), values));
    const during = `${file.time} >= ${literal(range.from)} AND ${file.time} < ${literal(range.to)}`;
    return `WHERE ${[during, ...tests].join("\n  AND ")}`;
  }

  /** @param {Measure[]} measures */
  totals(measures) {
    return `SELECT ${measures.map(({ sql }) => sql).join(",\n  ")}\n${this.where()}`;
  }

  /** @param {Measure[]} measures */
  overTime(measures) {
    const sql = `time_bucket(${literal(this.step)}, ${this.file.time})`;
    return `${this.totals([{ label: "", sql }, ...measures])}\nGROUP BY 1`;
  }

  /**
   * @param {string} dim
   * @param {number} most
   */
  breakdown(dim, most) {
    const name = fieldOf(this.file, dim).sql;
    return `SELECT ${name}, count(*)\n${this.where(dim)}\nGROUP BY 1 ORDER BY 2 DESC LIMIT ${most}`;
  }
}
