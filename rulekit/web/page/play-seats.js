// Who sits where in a new game.

import { capitalised, fill, h, messageOf, prose } from "./dom.js";
import { storage } from "./drafts.js";

/** @typedef {{name: string, bot: string | null, speed: number}} Sitter */

/** @type {[string, number][]} */
const SPEEDS = [["Slow", 0.6], ["Steady", 1], ["Quick", 1.7]];
const ABOUT_BOTS = {
  random: "Chooses at random.",
  "clever-weak": "Thinks ahead a little.",
  clever: "Thinks ahead, and knows only what a player in its seat may know.",
  "clever-strong": "Thinks far ahead, and takes its time.",
};

/** Who sat there last time, as far as that can be read. @param {string} key @returns {Sitter[]} */
function remembered(key) {
  try {
    return JSON.parse(storage()?.getItem(key) ?? "[]").map(({ name, bot, speed }) => ({ name: String(name ?? ""), bot: bot || null, speed: Number(speed) || 1 }));
  } catch {
    return [];
  }
}

/**
 * @param {any} setup
 * @param {string} game
 * @param {(seats: object[]) => Promise<void>} begin
 * @param {(() => void) | null} back
 */
export function seatsForm(setup, game, begin, back) {
  const key = `rulekit seats ${game}`;
  const sitters = remembered(key);
  const [fewest, most] = setup.players;
  const bots = setup.has_choices ? setup.bots : setup.bots.slice(0, 1);
  const [list, problem] = [h("div"), h("p.problem", { role: "alert" })];
  const add = () => sitters.push({ name: "", bot: sitters.length ? bots[0].name : null, speed: 1 });
  if (!sitters.length) while (sitters.length < Math.min(2, most)) add();
  while (sitters.length < fewest) add();
  sitters.splice(most);
  for (const sitter of sitters) if (sitter.bot && !bots.some(bot => bot.name === sitter.bot)) sitter.bot = bots[0].name;

  /** @param {() => any} change */
  const redrawn = change => () => {
    change();
    draw();
  };

  /** @param {Sitter} sitter @param {number} seat */
  function row(sitter, seat) {
    const about = name => ({ "aria-label": `${name} ${seat + 1}`, "data-key": `${name} ${seat}` });
    const who = h("select", { ...about("Seat"), onchange: redrawn(() => (sitter.bot = who.value || null)) },
      h("option", { value: "" }, "Person"),
      bots.map(({ name }) => h("option", { value: name, selected: name === sitter.bot }, setup.has_choices ? `Bot: ${name}` : "Bot")));
    const name = h("input", { ...about("Name in seat"), value: sitter.name, placeholder: `Player ${seat + 1}`, maxlength: 20, autocomplete: "off", oninput: () => (sitter.name = name.value) });
    const speed = h("select", { ...about("Speed in seat"), onchange: () => (sitter.speed = Number(speed.value)) },
      SPEEDS.map(([label, value]) => h("option", { value, selected: value === sitter.speed }, label)));
    const sentence = sitter.bot && setup.has_choices && (bots.find(bot => bot.name === sitter.bot).sentence || ABOUT_BOTS[sitter.bot]);
    return h("div.sitter", { style: `--seat: ${setup.colours[seat]}` }, h("span.seat-number", { "aria-hidden": true }, seat + 1),
      who, sitter.bot ? setup.has_race && speed : name, sentence && h("p.faint", {}, capitalised(sentence)));
  }

  function draw() {
    fill(list, sitters.map(row), fewest < most && h("div.actions", { "data-repeats": true },
      h("button", { onclick: redrawn(add), disabled: sitters.length >= most, "data-key": "more" }, "Add a player"),
      h("button", { onclick: redrawn(() => sitters.pop()), disabled: sitters.length <= fewest, "data-key": "fewer" }, "One fewer")));
  }

  const onsubmit = async event => {
    event.preventDefault();
    const form = event.target;
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    storage()?.setItem(key, JSON.stringify(sitters));
    await begin(sitters.map(({ name, bot, speed }) => (bot ? { bot, speed } : { name }))).catch(error => fill(problem, prose(messageOf(error))));
    form.ariaBusy = null;
  };
  draw();
  return h("form.panel.new-game", { onsubmit }, h("h2", {}, "Who is playing?"), list, problem,
    back && h("p.faint", {}, "A new game takes the place of the last one. To keep that, go back and save it."),
    h("div.actions", {}, h("button.primary", { type: "submit", "data-first": true }, "Start the game"), back && h("button", { onclick: back }, "Back to the game")));
}
