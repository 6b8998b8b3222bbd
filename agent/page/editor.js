// A text box that can underline a place. The marks are on a copy of the text that lies behind it.

import { fill, html } from "./dom.js";

/** @param {() => void} run */
export function editor(run) {
  const box = html("textarea", { "aria-label": "SQL", spellcheck: "false", autocapitalize: "off" });
  const copy = html("pre", { "aria-hidden": "true" });
  // The copy gives the box its height, and a last empty line has none without a character.
  const unmark = () => {
    box.ariaInvalid = "false";
    fill(copy, `${box.value} `);
  };
  box.addEventListener("input", unmark);
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    run();
  });

  return {
    element: html("div", { class: "editor" }, copy, box),
    text: () => box.value,
    /** @param {string} text */
    set(text) {
      if (box.value !== text) box.value = text;
      unmark();
    },
    /** @param {string} text */
    insert(text) {
      box.setRangeText(text, box.selectionStart, box.selectionEnd, "end");
      box.focus();
      unmark();
    },
    /**
     * Underlines some bytes, puts the caret before them, and says where that is.
     * @param {{from: number, to: number}} place
     */
    mark(place) {
      const bytes = new TextEncoder().encode(box.value);
      const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
      const before = decoder.decode(bytes.subarray(0, place.from));
      const marked = decoder.decode(bytes.subarray(place.from, place.to));
      const after = box.value.slice(before.length + marked.length);
      fill(copy, before, html("mark", {}, marked), `${after} `);
      box.ariaInvalid = "true";
      box.focus();
      box.setSelectionRange(before.length, before.length);
      const lines = before.split("\n");
      return `Line ${lines.length}, column ${[...lines[lines.length - 1]].length + 1}`;
    },
  };
}
