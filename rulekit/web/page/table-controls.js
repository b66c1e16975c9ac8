// Any table out to a spreadsheet and back in, and the values of a kind.

import { capitalised, dialog, download, h, icon, messageOf, prose, fill, toast } from "./dom.js";
import { form } from "./fields.js";

/** @typedef {import("./controls.js").Panel} Panel */

// In base64 it must still fit into a request.
const MOST_MEGABYTES = 10;

/** @param {Panel} panel @param {{table: string, title: string}} table */
export const spreadsheetButton = (panel, { table, title }) =>
  h("button", { onclick: () => exchange(panel, table, title), "aria-label": `Spreadsheet of ${title}`, "data-key": `sheet ${table}` }, icon("table"), "Spreadsheet");

/** @param {Blob} blob @returns {Promise<string>} */
const inBase64 = blob => new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.addEventListener("load", () => resolve(String(reader.result).split("base64,")[1] ?? ""));
  reader.addEventListener("error", () => reject(new Error("That file cannot be read. Choose it again.")));
  reader.readAsDataURL(blob);
});

/** @param {Panel} panel @param {string} table @param {string} title */
function exchange({ file }, table, title) {
  const problem = h("p.problem", { role: "alert" });
  const telling = work => () => {
    fill(problem);
    work().catch(error => fill(problem, prose(messageOf(error))));
  };
  const out = format => telling(async () => {
    const { name, content } = await file.ask("export_table", { table, format });
    download(name, Uint8Array.from(atob(content), letter => letter.charCodeAt(0)));
  });
  const chooser = h("input", { type: "file", hidden: true, accept: ".xlsx,.xlsm,.ods,.csv,.tsv,.txt" });
  chooser.addEventListener("change", telling(async () => {
    const [chosen, before] = [chooser.files?.[0], file.text];
    if (!chosen) return;
    try {
      if (chosen.size > MOST_MEGABYTES * 1e6) throw new Error(`${chosen.name} is too large: the limit is ${MOST_MEGABYTES} MB.`);
      const isDone = await file.act("import_table", { table, file: chosen.name, content: await inBase64(chosen) });
      if (isDone && file.text === before) toast(`${chosen.name} says the same as the game, so nothing has changed.`);
      chooser.closest("dialog")?.close();
    } finally {
      // Or the same file could not be chosen again once it is mended.
      chooser.value = "";
    }
  }));
  dialog(`${title} in a spreadsheet`, [
    h("p", {}, h("b", {}, "1. Download it, "), "and change it in any spreadsheet. Keep the headings."),
    h("div.choices", {}, h("button", { onclick: out("xlsx") }, "Excel file"), h("button", { onclick: out("csv") }, "CSV file")),
    h("p", {}, h("b", {}, "2. Bring it back. "), "It takes the place of this table, and you can undo that."),
    h("div.choices", {}, h("button.primary", { onclick: () => chooser.click() }, "Choose the file"), chooser),
    problem,
  ], [{ label: "Close" }]);
}

/** @param {Panel} panel @param {any} found */
export const tableRow = (panel, found) => h("div.row.wraps", {},
  h("span.grow", {}, h("b", {}, found.title), found.values && h("span", {}, capitalised(found.values.join(", ")))),
  h("span.actions", {},
    found.values && h("button", { onclick: () => addValue(panel, found), "aria-label": `Add to ${found.title}`, "data-key": `add to ${found.table}` }, icon("add"), "Add one"),
    spreadsheetButton(panel, found)));

/** @param {Panel} panel @param {any} kind */
function addValue({ file }, { table, title }) {
  const { rows, values } = form([{ name: "name", label: "Name", input: "text" }], {});
  dialog(`Add to ${title}`, rows, [{ label: "Cancel" }, { label: "Add it", primary: true, run: () => file.act("add_value", { table, value: values().name }) }]);
}
