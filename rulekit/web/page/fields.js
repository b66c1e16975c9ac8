// Inputs for the values of settings and of a table's cells.

import { h } from "./dom.js";

/** An input for a value, which is spelt as in a rule file. With `onChange` it is a setting, which is never empty.
 * @param {any} column @param {string} spelt @param {Record<string, any>} attributes @param {(value: string) => void} [onChange] */
export function field(column, spelt, attributes, onChange) {
  const isCell = !onChange;
  const select = (chosen, more) => h("select", more, isCell && column.none !== false && h("option", { value: "" }, column.none ?? "None"),
    column.options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
  const make = () => {
    if (column.input === "switch") {
      const box = h("input.switch", { type: "checkbox", role: "switch", checked: spelt === "yes", ...attributes });
      return { element: box, value: () => (box.checked ? "yes" : isCell ? "" : "no") };
    }
    if (column.input === "choice") {
      const list = select(spelt, attributes);
      return { element: list, value: () => list.value };
    }
    if (column.input === "choices") {
      const items = spelt.split(" ");
      const lists = Array.from({ length: column.count }, (_, at) => select(items[at], at ? { "aria-label": `${column.label} ${at + 1}` } : attributes));
      return { element: h("span.stack", {}, lists), value: () => lists.map(list => list.value).join(" ").trim() };
    }
    if (column.input === "name") return nameField(column.options, spelt, attributes);
    if (column.input !== "number") {
      const line = h("input", { value: spelt, autocomplete: "off", ...attributes });
      return { element: line, value: () => line.value };
    }
    const number = h("input", { type: "number", value: spelt || "0", min: column.least, required: true, ...attributes });
    const nudge = (by, label, sign) => h("button", {
      "aria-label": label, tabindex: -1,
      onclick() {
        number.stepUp(by);
        number.dispatchEvent(new Event("change", { bubbles: true }));
      },
    }, sign);
    return { element: h("span.stepper", { "data-repeats": true }, nudge(-1, "One less", "−"), number, nudge(1, "One more", "+")), value: () => number.value };
  };
  const made = make();
  made.element.addEventListener("change", () => made.value() && onChange?.(made.value()));
  return made;
}

/** One of the names that there are, or a new one. @param {[string, string][]} options @param {string} name @param {Record<string, any>} attributes */
function nameField(options, name, attributes) {
  const [line, other] = [h("input", { hidden: true, "aria-label": "The new name", autocomplete: "off" }), h("option", {}, "A new name…")];
  const onchange = () => {
    line.hidden = !other.selected;
    line.focus();
  };
  const list = h("select", { ...attributes, onchange }, h("option", { value: "" }, "None"),
    options.map(([value, label]) => h("option", { value, selected: value === name }, label)), other);
  return { element: h("span.stack", {}, list, line), value: () => (other.selected ? line.value : list.value) };
}

/** A row for each column, for a dialog. @param {any[]} columns @param {Record<string, string>} cells */
export function form(columns, cells) {
  const fields = columns.map(column => ({ column, ...field(column, cells[column.name] ?? "", { id: `cell-${column.name}` }) }));
  return {
    rows: fields.map(({ column, element }) =>
      h("div.row", {}, h("label.grow", { for: `cell-${column.name}` }, h("b", {}, column.label), h("span", {}, column.hint)), element)),
    values: () => Object.fromEntries(fields.map(({ column, value }) => [column.name, value()])),
  };
}
