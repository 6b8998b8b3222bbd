// Reading a chart by pointer or arrow keys, and zooming it by dragging or Enter.

import { figure } from "./answers.js";
import { clockOf } from "./clock.js";
import { fill, html } from "./dom.js";
import { gapsIn, isPartial, stretchesOf } from "./plot.js";

const LEAST_DRAG = 8;

/**
 * @param {Plot} plot
 * @param {Span & {empty: boolean}} stretch
 */
function reading(plot, stretch) {
  const lines = plot.series.map(({ name, colour, answers }) => {
    const answer = answers.get(stretch.from);
    if (stretch.empty || !answer) return null;
    const label = html("span", { class: `swatch colour-${colour}` }, name);
    return html("div", { class: "reading" }, label, " ", figure(answer, plot.quantity));
  });
  const gaps = gapsIn(plot, stretch).slice(0, 3);
  const remarks = [
    ...(stretch.empty && gaps.length === 0 ? [plot.absence] : []),
    ...(!stretch.empty && isPartial(plot, stretch) ? ["The file covers only part of this"] : []),
    ...gaps.map(({ cause }) => `Events are missing: ${cause}`),
  ];
  return [
    html("strong", {}, clockOf(plot.file).span(stretch)),
    ...lines,
    ...remarks.map((remark) => html("p", {}, remark)),
  ];
}

/**
 * @param {HTMLElement} element
 * @param {Plot} plot
 * @param {import("./chart.js").Frame} frame
 */
export function addCursor(element, plot, frame) {
  const stretches = stretchesOf(plot);
  const last = stretches.length - 1;
  const marker = html("div", { class: "marker", hidden: true });
  const tip = html("div", { class: "tip", role: "status" });
  element.append(marker, tip);
  element.tabIndex = 0;
  element.dataset.place = plot.title;
  element.role = "application";
  element.ariaLabel = `${plot.title} over time. The arrow keys read the values.`;

  let at = last;
  /** @type {{index: number, x: number} | null} Where a drag began. */
  let anchor = null;
  const chosen = () => ({
    from: stretches[Math.min(at, anchor?.index ?? at)].from,
    to: stretches[Math.max(at, anchor?.index ?? at)].to,
  });

  /** @param {number} index */
  const show = (index) => {
    at = Math.min(Math.max(index, 0), last);
    const left = Math.max(frame.x(chosen().from), frame.left);
    const right = Math.min(frame.x(chosen().to), frame.right);
    marker.hidden = false;
    marker.style.left = `${left}px`;
    marker.style.width = `${right - left}px`;
    fill(tip, ...reading(plot, stretches[at]));
    const room = element.clientWidth - tip.offsetWidth;
    const beside = right + 10 <= room ? right + 10 : left - 10 - tip.offsetWidth;
    tip.style.translate = `${Math.max(beside, 0)}px`;
  };
  const hide = () => {
    anchor = null;
    marker.hidden = true;
    fill(tip);
  };
  /** @param {PointerEvent} event */
  const point = (event) => {
    const x = event.clientX - element.getBoundingClientRect().left;
    show(stretches.findLastIndex(({ from }) => frame.x(from) <= x));
  };

  element.addEventListener("pointermove", point);
  element.addEventListener("pointerdown", (event) => {
    point(event);
    if (!plot.zoom || event.pointerType === "touch" || event.button !== 0) return;
    anchor = { index: at, x: event.clientX };
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointerup", (event) => {
    if (anchor && Math.abs(event.clientX - anchor.x) >= LEAST_DRAG) plot.zoom?.(chosen());
    anchor = null;
  });
  element.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") hide();
  });
  element.addEventListener("pointercancel", hide);
  element.addEventListener("blur", hide);
  element.addEventListener("focus", () => {
    if (element.matches(":focus-visible")) show(at);
  });
  element.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const target = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
    if (target !== undefined) show(target);
    else if (event.key === "Enter") plot.zoom?.(chosen());
    else if (event.key === "Escape") hide();
    else return;
    event.preventDefault();
  });
}
