// The read token. It is kept for this tab only, and never in the URL.

import { errorBox, form, html } from "./dom.js";

const NAME = `sketchdb token for ${location.pathname}`;
let token = "";
try {
  token = sessionStorage.getItem(NAME) ?? "";
} catch {
  // A browser that blocks storage asks again after each reload.
}

export function readToken() {
  return token;
}

/** @param {string} typed */
function keep(typed) {
  // A header takes bytes, each as one character.
  token = String.fromCharCode(...new TextEncoder().encode(typed.trim()));
  try {
    sessionStorage.setItem(NAME, token);
  } catch {
    // As above.
  }
}

/**
 * @param {Error} refusal
 * @param {() => void} retry
 */
export function tokenForm(refusal, retry) {
  const input = html("input", { id: "token", type: "password", required: true });
  input.autocomplete = "current-password";
  const submit = () => {
    keep(input.value);
    retry();
  };
  queueMicrotask(() => input.focus());
  return form(
    { class: "card notice" },
    submit,
    html("h2", {}, "This file needs its read token"),
    html("p", {}, "It is kept until this tab closes, and is sent only to this server."),
    html("label", { for: "token" }, "Read token"),
    html("div", { class: "row" }, input, html("button", { class: "primary" }, "Open")),
    token ? errorBox(refusal) : html("p", {}, `The server says: ${refusal.message}.`),
  );
}
