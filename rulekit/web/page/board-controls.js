// The board by clicks: its spaces, its length and its side paths.

import { counted, dialog, h, icon } from "./dom.js";
import { form } from "./fields.js";
import { spreadsheetButton } from "./table-controls.js";
import { Board } from "./tabletop.js";

/** @typedef {import("./controls.js").Panel} Panel */

/** @param {Panel} panel @param {any} board */
export const boardView = (panel, board) => [
  h("p.faint.how", {}, "Tap a space to change what it does, or its name. A star marks those that you have changed."),
  board.boards.map(art => {
    const drawn = new Board(art);
    drawn.offerSpaces(Object.keys(board.spaces).map(Number), space => editSpace(panel, space));
    return drawn.element;
  }),
  board.tracks.map(track => h("div.row.wraps", {},
    h("span.grow", {}, h("b", {}, track.title), h("span", {}, described(board, track))),
    h("span.actions", {},
      board.can_be_reshaped && h("button", { onclick: () => editTrack(panel, track.table), "data-key": `track ${track.table}`, "aria-label": `Length of ${track.title}` },
        track.leaves === null ? "Length" : "Length and ends"),
      spreadsheetButton(panel, track)))),
  board.can_be_reshaped && h("div.row", {}, h("button", { onclick: () => addPath(panel), "data-key": "add path" }, icon("add"), "Add a side path")),
];

const called = (board, number) => (board.spaces[number]?.name ? `${number} (${board.spaces[number].name})` : String(number));

function described(board, { first, length, leaves, joins }) {
  const ends = leaves === null ? "" : ` It leaves at ${called(board, leaves)}${joins === null ? "" : `, and joins at ${called(board, joins)}`}.`;
  return `${counted(length, "space")}, from ${first}.${ends}`;
}

/** @param {Panel} panel @param {number} space */
async function editSpace(panel, space) {
  const { known: { board }, act } = await panel.current();
  if (!board.spaces[space]) return;
  const { table, name, cells } = board.spaces[space];
  const options = [...new Set(Object.values(board.spaces).map(found => found.name))].filter(Boolean).map(found => [found, found]);
  const naming = { name: "name", label: "Name", hint: "Pick one to move it here.", input: "name", options };
  const { rows, values } = form([...board.tracks.find(track => track.table === table).columns, naming], { ...cells, name });
  const untouched = JSON.stringify(values());
  const run = async () => JSON.stringify(values()) === untouched || act("change_space", { space, cells: values() });
  const next = Object.keys(board.spaces).map(Number).find(number => number > space);
  dialog(`Space ${space}`, rows, [
    ...(board.can_be_reshaped ? [
      { label: "Put a new space in here", quiet: true, run: () => act("insert_space", { space }) },
      { label: "Take this space out", quiet: true, run: () => act("remove_space", { space }) },
    ] : []),
    { label: "Cancel" },
    ...(next === undefined ? [] : [{ label: "Next space", repeats: true, run: async () => await run() && editSpace(panel, next) }]),
    { label: "Change it", primary: true, run },
  ]);
}

/** The columns that say where a side path lies. @param {any} board @param {string} [table] */
function endsOf(board, table) {
  const options = Object.keys(board.spaces).filter(number => board.spaces[number].table !== table).map(number => [number, called(board, number)]);
  return [
    { name: "leaves", label: "Leaves at", input: "choice", options, none: false },
    { name: "joins", label: "Joins at", input: "choice", options, none: table ? "Nowhere" : false },
  ];
}

const numbers = values => Object.fromEntries(Object.entries(values).map(([name, value]) => [name, value === "" ? null : Number(value)]));
const LENGTH = { name: "length", label: "Spaces", input: "number", least: 1 };

/** @param {Panel} panel @param {string} table */
async function editTrack(panel, table) {
  const { known: { board }, act } = await panel.current();
  const track = board.tracks.find(found => found.table === table);
  if (!track) return;
  const [isPath, last] = [track.leaves !== null, board.spaces[track.first + track.length - 1].name];
  const hint = `${isPath ? "Only its own." : "With the first and the last."} It grows or shrinks at its end${last ? `, and ${last} stays last` : ""}.`;
  const { rows, values } = form([{ ...LENGTH, hint }, ...(isPath ? endsOf(board, table) : [])],
    { length: String(track.length), leaves: String(track.leaves), joins: String(track.joins) });
  dialog(track.title, rows, [
    ...(isPath ? [{ label: "Take this path away", quiet: true, run: () => act("remove_path", { table }) }] : []),
    { label: "Cancel" },
    { label: "Change it", primary: true, run: () => act("change_track", { table, ...numbers(values()) }) },
  ]);
}

/** @param {Panel} panel */
async function addPath(panel) {
  const { known: { board }, act } = await panel.current();
  const { first, length } = board.tracks[0];
  const at = share => String(first + Math.floor(length * share));
  const { rows, values } = form([...endsOf(board), LENGTH], { leaves: at(0.25), joins: at(0.5), length: "3" });
  dialog("Add a side path", [h("p", {}, "Whoever begins a move on the space where it leaves goes down it."), rows],
    [{ label: "Cancel" }, { label: "Add it", primary: true, run: () => act("add_path", numbers(values())) }]);
}
