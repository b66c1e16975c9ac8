// The drawn table: boards with pawns, piles, and what each player has. It shows the scenes of tabletop.py.

import { counted, fill, h, image } from "./dom.js";

/** @typedef {import("./dom.js").Picture} Picture */
/** @typedef {{number: number, label: string, x: number, y: number, width: number, height: number}} Space */

const ARROWS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };

/** One board. Pawns and buttons lie over its picture. */
export class Board {
  #offers = h("div.layer");
  #marks = h("div.layer");
  #pieces = h("div.layer");
  /** @type {Map<number, HTMLElement>} */
  pawns = new Map();

  /** @param {Picture & {spaces: Space[]}} art */
  constructor(art) {
    this.art = art;
    this.spaces = new Map(art.spaces.map(space => [space.number, space]));
    this.element = h("div.board", { style: `--shape: ${art.width / art.height}` }, image(art), this.#marks, this.#offers, this.#pieces);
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
    const buttons = this.#here(numbers).map((space, at) => h("button.space", {
      style: this.#placed(space),
      "aria-label": space.label,
      "data-key": `space ${space.number}`,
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

  /** Rings these spaces. @param {number[]} numbers */
  mark(numbers) {
    fill(this.#marks, this.#here(numbers).map(space => h("span.ring", { style: this.#placed(space) })));
  }

  /** A pawn keeps its element, so it glides. Those on one space make room for each other.
   * @param {[number, number][]} standing Each pawn's index and space. @param {Picture[]} pictures */
  placePawns(standing, pictures) {
    for (const [index, element] of this.pawns) element.hidden = !standing.some(([pawn, at]) => pawn === index && this.spaces.has(at));
    for (const [index, number] of standing) {
      const space = this.spaces.get(number);
      if (!space) continue;
      const crowd = standing.filter(([, at]) => at === number).map(([pawn]) => pawn);
      const [angle, reach] = [Math.PI * (1.25 + 2 * crowd.indexOf(index) / crowd.length), crowd.length > 1 ? 0.3 : 0];
      const size = Math.min(space.width, space.height) * (crowd.length > 1 ? 0.58 : 0.74);
      const [x, y] = [space.x + Math.cos(angle) * reach * space.width, space.y + Math.sin(angle) * reach * space.height];
      const element = this.pawns.get(index) ?? h("span.pawn", { role: "img", "data-pawn": index }, image(pictures[index], { alt: "" }));
      element.style.cssText = this.#placed({ x, y, width: size, height: size });
      element.dataset.space = String(number);
      element.ariaLabel = `${pictures[index].alt}, on space ${number}`;
      if (!this.pawns.has(index)) this.#pieces.append(element);
      this.pawns.set(index, element);
    }
  }
}

/** Each pile has `data-pile`, and each card in it `data-depth`, which is 0 for the top one. */
export class Tabletop {
  #middle = h("div.middle");
  #seats = h("div.seats");

  /** @param {{boards: any[], pawns: Picture[], tokens: Record<string, Picture>}} art */
  constructor(art) {
    this.art = art;
    this.boards = art.boards.map(board => new Board(board));
    this.element = h("div.tabletop", { class: this.boards.length ? "with-board" : "" },
      this.boards.length > 0 && h("div.boards", {}, this.boards.map(board => board.element)), h("div.beside", {}, this.#middle, this.#seats));
  }

  /** @param {any} scene @param {Record<string, Picture>} cards @param {number[]} [marked] Spaces to ring. */
  show(scene, cards, marked = []) {
    for (const board of this.boards) {
      board.placePawns(scene.pawns, this.art.pawns);
      board.mark(marked);
    }
    const pile = ({ index, label, size, cards: keys }) => h("figure.pile", { "data-pile": index, class: size > keys.length ? "deep" : "" },
      h("div.cards", {}, size ? keys.map((key, depth) => image(cards[key], { "data-depth": depth })).toReversed() : h("span.gap")),
      h("figcaption", {}, label, " ", h("span.faint", {}, size ? counted(size, "card") : "empty")));
    const token = ([name, text]) => h("span.chip", {}, image(this.art.tokens[name], { alt: "" }), text);
    const value = ({ label, value: now }) => now !== false && h("span.chip", {}, label, now !== true && h("b", {}, now));
    const things = (owner, tokens, ...more) => [
      h("div.piles", {}, scene.piles.filter(found => found.owner === owner).map(pile)),
      h("div.chips", {}, tokens.map(token), scene.values.filter(found => found.owner === owner).map(value), more),
    ];
    fill(this.#middle, things(null, scene.box.map(([name, text]) => [name, `${text} in the box`])));
    fill(this.#seats, scene.players.map((player, seat) =>
      h("section.seat", { style: `--seat: ${player.colour}`, "data-seat": seat, "aria-label": player.name, "aria-current": seat === scene.current },
        h("h4", {}, player.name),
        things(seat, player.tokens, player.missing_turn && h("span.chip", {}, "Misses a turn"), player.finished && h("span.chip", {}, "Finished")))));
  }
}
