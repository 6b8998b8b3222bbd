// Makes elements. Strings only ever become text nodes, so keys from logs cannot become markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
  return element;
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 */
function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(name, attributes = {}, ...children) {
  return fill(set(document.createElement(name), attributes), ...children);
}

/**
 * @template {keyof SVGElementTagNameMap} Name
 * @param {Name} name
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(name, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  return fill(set(element, attributes), ...children);
}

/**
 * @param {Attributes} attributes
 * @param {() => void} action
 * @param {Child[]} children
 */
export function button(attributes, action, ...children) {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", action);
  return element;
}

/**
 * @param {Attributes} attributes
 * @param {() => void} action
 * @param {Child[]} children
 */
export function form(attributes, action, ...children) {
  const element = html("form", attributes, ...children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
  return element;
}

/**
 * Like `fill`, but the keyboard stays on the element that has the same `data-place` as before.
 * @param {Element} element
 * @param {Child[]} children
 */
export function refill(element, ...children) {
  const active = document.activeElement;
  const place = element.contains(active) ? active?.getAttribute("data-place") : null;
  fill(element, ...children);
  if (!place) return;
  for (const heir of element.querySelectorAll("[data-place]")) {
    if (heir instanceof HTMLElement && heir.dataset.place === place)
      heir.focus({ preventScroll: true });
  }
}

/**
 * A button that opens a panel, which Escape or a click elsewhere closes.
 * @param {HTMLElement} summary
 * @param {HTMLElement} panel
 */
export function menu(summary, panel) {
  const element = html("details", { class: "menu" }, summary, panel);
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    element.open = false;
    summary.focus();
  });
  element.addEventListener("toggle", () => {
    panel.style.translate = "";
    const excess = panel.getBoundingClientRect().right - document.body.clientWidth + 8;
    if (excess > 0) panel.style.translate = `${-excess}px`;
  });
  for (const type of ["pointerdown", "focusin"]) {
    document.addEventListener(type, (event) => {
      if (!event.composedPath().includes(element)) element.open = false;
    });
  }
  return element;
}

/** @param {string[]} notes */
export function noteList(notes) {
  const items = [...new Set(notes)].map((note) => html("li", {}, note));
  return items.length > 0 && html("ul", { class: "notes" }, ...items);
}

/** @param {unknown} error */
export function errorBox(error) {
  const message = error instanceof Error ? error.message : String(error);
  return html("p", { class: "error", role: "alert" }, message);
}
