// Choices with more options than there is room for buttons.

import { fill, h } from "./dom.js";

export const MOST_LISTED = 100;

/** @param {{wanted: string}} numbers @param {(typed: string) => void} answer */
export function numberForm({ wanted }, answer) {
  const field = h("input", { type: "text", inputmode: wanted.includes("-") ? "text" : "numeric", autocomplete: "off", required: true, "data-first": true });
  const onsubmit = event => {
    event.preventDefault();
    answer(/** @type {HTMLInputElement} */ (field).value);
  };
  return h("form.long-list", { onsubmit }, h("label", {}, `Type ${wanted}`, field), h("button.primary", {}, "Choose"));
}

/** The first buttons whose words hold what is typed. @param {HTMLElement[]} buttons */
export function searchable(buttons) {
  const [found, rest] = [h("div.long-list"), h("p.faint", { role: "status" })];
  const show = (typed = "") => {
    const words = typed.toLowerCase().split(/\s+/);
    const fitting = buttons.filter(button => words.every(word => button.textContent?.toLowerCase().includes(word)));
    fill(found, fitting.slice(0, MOST_LISTED));
    rest.textContent = fitting.length > MOST_LISTED ? `The first ${MOST_LISTED} of ${fitting.length.toLocaleString("en")}` : fitting.length ? "" : "Nothing is called that.";
  };
  show();
  return h("div.long-list", {}, h("label", {}, "Find", h("input", { type: "search", "data-first": true, oninput: ({ target }) => show(target.value) })), rest, found);
}
