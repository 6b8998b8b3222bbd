// Chooses the overview's time range and step.

import { DAY, clockOf, isoTime, parseSpan } from "./clock.js";
import { button, fill, form, html, menu } from "./dom.js";
import { go } from "./view.js";

const PRESETS = ["1h", "6h", "24h", "7d", "30d", "all"];

/**
 * A file that is being fed opens on its last day, and any other on all that it holds.
 * @param {FileFacts} file
 * @param {View} view
 */
export function presetOf(file, view) {
  if (view.last || view.from || view.to || !file.seen) return view.last;
  const { from, to } = parseSpan(file.seen);
  const dayAgo = Date.parse(file.now) - DAY;
  return from < dayAgo && dayAgo < to ? "24h" : "all";
}

export function rangePicker() {
  const presets = PRESETS.map((last) =>
    button({}, () => go({ last, from: "", to: "", step: "" }), last === "all" ? "All" : last),
  );
  const [from, to] = [0, 1].map(() => html("input", { type: "datetime-local", required: true }));
  const zone = html("small");
  const summary = html("summary", {}, "Range");
  const apply = () => {
    custom.open = false;
    summary.focus();
    go({ last: "", step: "", from: from.value, to: to.value });
  };
  const fields = [html("label", {}, "From", from), html("label", {}, "Up to", to), zone];
  const submit = html("button", { class: "primary" }, "Apply");
  const custom = menu(summary, form({ class: "panel range" }, apply, ...fields, submit));
  const step = html("select", { "aria-label": "Step" });
  step.addEventListener("change", () => go({ step: step.value }));

  return {
    elements: [
      html("div", { class: "segments", role: "group", "aria-label": "Range" }, ...presets),
      custom,
      html("span", { class: "select" }, step),
    ],
    /** @param {string} preset */
    press(preset) {
      presets.forEach((element, i) => (element.ariaPressed = String(PRESETS[i] === preset)));
    },
    /**
     * @param {FileFacts} file
     * @param {Span} range
     * @param {Timeline} timeline
     */
    show(file, range, timeline) {
      const clock = clockOf(file);
      fill(summary, clock.span(range));
      fill(zone, `On the clock of ${clock.zone}`);
      from.value = isoTime(clock.local(range.from)).slice(0, 16);
      to.value = isoTime(clock.local(range.to)).slice(0, 16);
      fill(step, ...timeline.steps.map((value) => html("option", { value }, `Step ${value}`)));
      step.value = timeline.step;
    },
  };
}
