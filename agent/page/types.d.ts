// The shapes that the modules share. Only the type checker reads this file.

/** An end that is not known is null. */
interface Interval {
  value: number;
  lower: number | null;
  upper: number | null;
}
interface NumberAnswer extends Interval {
  bound: string;
}
interface RankingAnswer {
  value: (Interval & { key: string })[];
  unlisted_upper: number | null;
  bound: string;
}
interface YesOrNoAnswer {
  value: boolean;
  false_positive_rate: number | null;
  bound: string;
}
interface NullAnswer {
  value: null;
  reason: string;
}
type Answer = NumberAnswer | RankingAnswer | YesOrNoAnswer | NullAnswer;
type Key = string | null | { overflow: true };

/** How to write a number. `whole` ones are counts. */
interface Quantity {
  unit: string;
  whole: boolean;
}
interface Column extends Quantity {
  name: string;
  shape: "key" | "time" | "interval" | "ranking";
}
interface Result {
  columns: Column[];
  rows: (Key | Answer)[][];
  /** Where each row's time bucket ends. */
  ends: string[];
  notes: string[];
  read: { cells: number; bytes: number };
}

interface Field {
  name: string;
  /** Its name, in quotes where SQL needs them. */
  sql: string;
  type: string;
  unit: string;
}
interface FileFacts {
  name: string;
  timezone: string;
  now: string;
  events: number;
  seen: { from: string; to: string } | null;
  time: string;
  dims: string[];
  fields: Field[];
  sketches: { field: string; kind: string; weight: string | null }[];
  tiers: { width: string; keep: string | null; complete_from: string | null }[];
  gaps: { from: string | null; to: string | null; cause: string }[];
}
interface Timeline {
  range: { from: string; to: string } | null;
  step: string;
  steps: string[];
  notes: string[];
}

/** In milliseconds since 1970, up to but not including `to`. */
interface Span {
  from: number;
  to: number;
}
interface Series {
  name: string;
  colour: number;
  /** By the start of the bucket. */
  answers: Map<number, NumberAnswer | NullAnswer>;
}
interface Plot {
  title: string;
  file: FileFacts;
  range: Span;
  /** Those that have a row, in order. */
  buckets: Span[];
  series: Series[];
  quantity: Quantity;
  /** What to say of a time that has no row. */
  absence: string;
  zoom?: (span: Span) => void;
}

interface Measure {
  label: string;
  sql: string;
}
/** One card of the overview. */
interface Panel {
  title: string;
  shape: "line" | "ranking";
  measures: Measure[];
  /** Shown as totals, and not drawn. */
  asides: Measure[];
  /** Of the first measure. */
  colour: number;
  /** Takes the place of the column's own. */
  unit?: string;
}

/** All that the URL holds. An empty string in a filter stands for NULL. */
interface View {
  tab: "overview" | "sql";
  last: string;
  from: string;
  to: string;
  step: string;
  filters: Map<string, string[]>;
  sql: string;
}
interface Tab {
  element: HTMLElement;
  show(file: FileFacts, view: View, signal: AbortSignal): Promise<void>;
}
