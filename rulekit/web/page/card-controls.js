// Cards by clicks: changed, added, taken out and brought back.

import { counted, dialog, h, icon, image } from "./dom.js";
import { form } from "./fields.js";
import { spreadsheetButton } from "./table-controls.js";

/** @typedef {import("./controls.js").Panel} Panel */

const COPIES = { name: "copies", label: "Copies", input: "number", least: 0 };

/** @param {Panel} panel @param {any} deck */
export function deckView(panel, deck) {
  const { table, title, faces, gone, unshown } = deck;
  const button = (face, copies, onclick) => h("button.face",
    { onclick, class: face.picture.width > face.picture.height ? "pair" : "", "data-key": `card ${table} ${copies > 0} ${face.card}` },
    image(face.picture), h("span", {}, copies ? `× ${copies}` : "Bring back"));
  return [
    h("div.row.wraps.heads", {}, h("h3.grow", {}, title), h("span.actions", {},
      h("button", { onclick: () => addCard(panel, table), "data-key": `add to ${table}` }, icon("add"), "Add a card"), spreadsheetButton(panel, deck))),
    h("div.faces", {}, faces.map(face => button(face, face.copies, () => editCard(panel, table, face)))),
    gone.length > 0 && h("details", { "data-key": `gone ${table}`, open: gone.length <= 6 },
      h("summary", {}, `Taken out (${gone.length})`),
      h("div.faces.gone", {}, gone.map(face => button(face, 0, () => addCard(panel, table, face))))),
    unshown > 0 && h("p.faint", {}, `${counted(unshown, "more card")} can be seen only in the spreadsheet.`),
  ];
}

/** @param {Panel} panel @param {string} table @param {any} shown */
async function editCard(panel, table, shown) {
  const { known, act } = await panel.current();
  const deck = known.decks.find(found => found.table === table);
  // A card is known only by its place, which may have changed since it was drawn.
  const face = deck?.faces.find(({ cells }) => JSON.stringify(cells) === JSON.stringify(shown.cells));
  if (!face) return;
  const { rows, values } = form([COPIES, ...deck.columns], { ...face.cells, copies: String(face.copies) });
  const change = cells => act("change_card", { card: face.card, cells });
  dialog("Change this card", [image(face.picture, { class: "held" }), rows], [
    { label: "Take this card out", quiet: true, run: () => change({ copies: "0" }) },
    { label: "Cancel" },
    { label: "Change it", primary: true, run: () => change(values()) },
  ]);
}

/** With `face`, it is one that was taken out. @param {Panel} panel @param {string} table @param {any} [face] */
async function addCard(panel, table, face) {
  const { known, act } = await panel.current();
  const deck = known.decks.find(found => found.table === table);
  if (!deck) return;
  const { rows, values } = form([{ ...COPIES, least: 1 }, ...deck.columns], { ...face?.cells, copies: String(face?.copies ?? 1) });
  const run = () => act("add_card", { table, cells: values() });
  if (face) return dialog("Bring this card back", [image(face.picture, { class: "held" }), rows], [{ label: "Cancel" }, { label: "Bring it back", primary: true, run }]);
  dialog("Add a card", [h("p.faint", {}, `So far: ${deck.title}.`), rows], [
    { label: "Cancel" },
    { label: "Add, then next", run: async () => await run() && addCard(panel, table) },
    { label: "Add it", primary: true, run },
  ]);
}
