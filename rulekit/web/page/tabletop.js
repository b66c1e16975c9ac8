// The drawn table: boards with pawns, piles, and what each player has. It shows the scenes of tabletop.py.

import { capitalised, counted, fill, h, image } from "./dom.js";
import { travelling } from "./travel.js";

/** @typedef {import("./dom.js").Picture} Picture */
/** @typedef {{number: number, label: string, x: number, y: number, width: number, height: number, places: any[]}} Space */

const ARROWS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };

/** One board. Pawns and buttons lie over its picture. */
export class Board {
  #offers = h("div.layer");
  #marks = h("div.layer");
  #lying = h("div.layer");
  #pieces = h("div.layer");
  /** @type {Map<number, HTMLElement>} */
  pawns = new Map();

  /** @param {Picture & {spaces: Space[]}} art */
  constructor(art) {
    this.art = art;
    this.spaces = new Map(art.spaces.map(space => [space.number, space]));
    this.element = h("div.board", { style: `--shape: ${art.width / art.height}` }, image(art), this.#lying, this.#marks, this.#offers, this.#pieces);
  }

  /** For the same board with other names on it. @param {Picture} picture */
  repaint(picture) {
    this.element.firstChild?.replaceWith(image(picture));
  }

  /** @param {{x: number, y: number, width: number, height: number}} box */
  #placed({ x, y, width, height }) {
    const [across, down] = [100 / this.art.width, 100 / this.art.height];
    return `left: ${x * across}%; top: ${y * down}%; width: ${width * across}%; height: ${height * down}%`;
  }

  /** @param {number[]} numbers */
  #here(numbers) {
    return numbers.flatMap(number => this.spaces.get(number) ?? []);
  }

  /** Makes these spaces buttons. Tab reaches the first, and the arrow keys the rest.
   * @param {number[]} numbers @param {(space: number) => void} choose */
  offerSpaces(numbers, choose) {
    const offered = this.#here(numbers);
    const drops = offered.every(space => this.#isLowestFree(space));
    const buttons = offered.map((space, at) => h("button.space", {
      style: this.#placed(space),
      class: drops ? "drops" : "",
      "aria-label": space.label,
      "data-key": `space ${space.number}`,
      "data-thing": `space ${space.number}`,
      tabindex: at ? -1 : 0,
      onclick: () => choose(space.number),
      onkeydown(event) {
        if (!(event.key in ARROWS)) return;
        event.preventDefault();
        buttons.at((at + ARROWS[event.key]) % buttons.length)?.focus();
      },
    }));
    fill(this.#offers, buttons);
  }

  /** Where only such spaces are offered, pieces are dropped, and a tap anywhere in the column will do. @param {Space} space */
  #isLowestFree({ x, y }) {
    const column = this.art.spaces.filter(other => other.x === x);
    return column.length > 2 && column.every(other => this.#isTaken(other.number) === other.y > y);
  }

  /** @param {number} number */
  #isTaken(number) {
    return this.#lying.querySelector(`[data-lying^="[${number},"]`) !== null;
  }

  /** Rings these spaces. @param {number[]} numbers */
  mark(numbers) {
    fill(this.#marks, this.#here(numbers).map(space => h("span.ring", { style: this.#placed(space) })));
  }

  /** Cards, discs and heaps on spaces. What was not there before is `fresh`.
   * @param {[number, {key: string, count: number}[]][]} lying @param {Record<string, Picture>} pictures */
  lay(lying, pictures) {
    const before = new Map([...this.#lying.children].map(element => [element.getAttribute("data-lying"), element]));
    fill(this.#lying, lying.map(([number, things]) => {
      const [space, name] = [this.spaces.get(number), JSON.stringify([number, things])];
      if (!space) return null;
      const size = Math.min(space.width, space.height) * 0.94;
      const old = before.get(name);
      old?.classList.remove("fresh");
      return old ?? h("span.lying", { style: this.#placed({ ...space, width: size, height: size }), "data-lying": name, class: "fresh",
        "data-place": `space ${number}`, "data-size": things.reduce((sum, { count }) => sum + count, 0) },
        things.map(({ key, count }) => [image(pictures[key], { alt: `${pictures[key].alt}, on space ${number}` }), count > 1 && h("b", {}, count)]));
    }));
  }

  /** A pawn keeps its element, so it glides. Those on one space make room for each other.
   * @param {[number, number][]} standing Each pawn's index and space. @param {Picture[]} pictures */
  placePawns(standing, pictures) {
    for (const [index, element] of this.pawns) element.hidden = !standing.some(([pawn, at]) => pawn === index && this.spaces.has(at));
    for (const [index, number] of standing) {
      const space = this.spaces.get(number);
      if (!space) continue;
      const crowd = standing.filter(([, at]) => at === number).map(([pawn]) => pawn);
      // Pawns make way for what lies there.
      const isTaken = this.#isTaken(number);
      const [reach, share] = isTaken ? [0.5, 0.38] : crowd.length > 1 ? [0.3, 0.58] : [0, 0.74];
      const angle = Math.PI * ((isTaken ? 0.25 : 1.25) + (isTaken ? 0.5 : 2 / crowd.length) * crowd.indexOf(index));
      const size = Math.min(space.width, space.height) * share;
      const [x, y] = [space.x + Math.cos(angle) * reach * space.width, space.y + Math.sin(angle) * reach * space.height];
      const element = this.pawns.get(index) ?? h("span.pawn", { role: "img", "data-pawn": index, "data-thing": `pawn ${index}` }, image(pictures[index], { alt: "" }));
      const place = crowd.length <= space.places.length && space.places[crowd.indexOf(index)];
      const side = place && Math.min(place.width * 0.86, 72);
      element.style.cssText = this.#placed(place ? { ...place, width: side, height: side } : { x, y, width: size, height: size });
      element.dataset.space = String(number);
      element.ariaLabel = `${pictures[index].alt}, on space ${number}`;
      if (!this.pawns.has(index)) this.#pieces.append(element);
      this.pawns.set(index, element);
    }
  }
}

/** @param {any} sheet */
const sheetTable = ({ title, columns, rows, totals }) => h("table.sheet", {},
  h("thead", {}, h("tr", {}, [title, ...columns].map(text => h("th", { scope: "col" }, text)))),
  h("tbody", {}, rows.map(({ thing, label, cells }) => h("tr", { "data-thing": thing }, h("th", { scope: "row" }, label), cells.map(text => h("td", {}, text))))),
  totals.length > 0 && h("tfoot", {}, totals.map(({ label, cells }) => h("tr", {}, h("th", { scope: "row" }, label), cells.map(text => h("td", {}, text))))));

/** @param {string} label */
const short = label => capitalised(label.replace(/^The /, ""));

/** A long sheet with few columns, as two. @param {any} sheet */
function halves(sheet) {
  const { columns, rows, totals } = sheet;
  const half = Math.ceil((rows.length + totals.length) / 2);
  return columns.length > 2 || rows.length < 10 ? [sheet] : [{ ...sheet, rows: rows.slice(0, half), totals: [] }, { ...sheet, rows: rows.slice(half) }];
}

/** What may be chosen has a `data-thing`, such as `pawn 3`, or `card 2 0` for the top card of pile 2. */
export class Tabletop {
  #middle = h("div.middle");
  #sides = ["far", "left", "right", "near"].map(side => h("div.seats", { class: side }));
  #sheets = h("div.sheets");
  /** The pictures in each pile, as last shown. @type {Map<number, string[]>} */
  #shown = new Map();
  /** The seat whose cards are large. @type {number | null} */
  own = null;
  /** The seat from which the others lie clockwise round the middle. With none, they are listed. @type {number | null} */
  near = null;
  /** Called when the table is redrawn, before anything travels. */
  fit = () => {};

  /** @param {{boards: any[], pawns: Picture[], tokens: Record<string, Picture>}} art */
  constructor(art) {
    this.art = art;
    this.boards = art.boards.map(board => new Board(board));
    this.element = h("div.tabletop", { class: this.boards.length ? "with-board" : "" },
      this.boards.length > 0 && h("div.boards", { style: `--boards: ${this.boards.length}` }, this.boards.map(board => board.element)),
      h("div.beside", {}, this.#middle, this.#sides), this.#sheets);
  }

  /** @param {any} scene @param {Record<string, Picture>} cards @param {number[]} [marked] Spaces to ring. */
  show(scene, cards, marked = []) {
    travelling(this.element, () => {
      this.#draw(scene, cards, marked);
      this.fit();
    }, scene.current);
  }

  /** @param {any} scene @param {Record<string, Picture>} cards @param {number[]} marked */
  #draw(scene, cards, marked) {
    for (const board of this.boards) {
      board.lay(scene.lying, cards);
      board.placePawns(scene.pawns, this.art.pawns);
      board.mark(marked);
    }
    const pile = ({ index, label, owner, size, cards: keys, are_dice: areDice, is_spread: isSpread, is_sorted: isSorted, is_central: isCentral, is_blank: isBlank, is_public: isPublic, notes }) => {
      const before = this.#shown.get(index) ?? keys;
      const isFresh = (key, depth) => (areDice ? before.at(depth - keys.length) !== key : !before.includes(key));
      const areBacks = new Set(keys).size === 1 && keys.length > 1;
      const layout = areDice ? "dice" : !isSpread && (owner === null || areBacks) ? "fanned" : "";
      const faces = keys.map((key, depth) => image(cards[key], { "data-depth": depth, "data-thing": `card ${index} ${depth}`, class: isFresh(key, depth) ? "fresh" : "" }));
      return h("figure.pile", { "data-pile": index, "data-thing": `pile ${index}`, class: `${layout} ${isCentral || isSpread ? "central" : isBlank ? "blank" : isPublic ? "" : "held"} ${size > keys.length && keys.length === 1 ? "deep" : ""}` },
        h("div.cards", { "data-place": `pile ${index}`, "data-size": size }, !size ? h("span.gap") : isSorted ? faces : faces.toReversed()),
        h("figcaption", {}, short(label), " ", h("span.faint", {}, !size ? "empty" : areDice ? `${size} ${size === 1 ? "die" : "dice"}` : counted(size, "card")),
          notes.map(note => h("small.note.faint", {}, note.replaceAll(/[[\]]/g, "")))));
    };
    const token = ([name, text]) => h("span.chip", {}, image(this.art.tokens[name], { alt: "" }), h("span", {}, text.split(/(?= )/).map(word => h("span", {}, word))));
    const value = ({ label, value: now, is_central: isCentral }) => now !== false && now !== "none" && h("span.chip", { class: isCentral ? "central" : "" }, short(label), now !== true && h("b", {}, now));
    const things = (owner, tokens) => [
      h("div.piles", {}, scene.piles.filter(found => found.owner === owner).map(pile)),
      h("div.chips", {}, tokens.map(token), scene.values.filter(found => found.owner === owner).map(value)),
    ];
    const rolled = scene.rolled.map(key => image(cards[key], { alt: `Rolled: ${cards[key].alt}` }));
    const [piles, chips] = things(null, scene.box.map(([name, text]) => [name, `${text} in the box`]));
    fill(this.#middle, h("div.centre", {}, h("div.rolled", {}, rolled), piles), chips);
    const seats = scene.players.map((player, seat) =>
      h("section.seat", { style: `--seat: ${player.colour}`, class: seat === this.own && scene.piles.some(found => found.owner === seat) ? "own" : "",
        "data-seat": seat, "data-thing": `player ${seat}`, "aria-label": player.name, "aria-current": seat === scene.current },
        h("h4", {}, h("span.seat-number", { "aria-hidden": true }, seat + 1), player.name),
        things(seat, player.tokens)));
    const [near, ...far] = [...seats.slice(this.near ?? 0), ...seats.slice(0, this.near ?? 0)];
    const [left, right] = far.length > 2 && !this.boards.length ? [far.shift(), far.pop()] : [];
    this.#sides.forEach((side, at) => fill(side, (this.near === null ? [seats] : [far, left, right, near])[at]));
    fill(this.#sheets, (this.near === null ? scene.sheets : scene.sheets.flatMap(halves)).map(sheetTable));
    this.#shown = new Map(scene.piles.map(found => [found.index, found.cards]));
  }
}
