// The story of a game under way: a heading for each turn, and each step with the rule behind it.

import { fill, h, told } from "./dom.js";
import { ruleButton } from "./stepper.js";

export class StoryList {
  element = h("ol.play-story", { "aria-label": "Story", tabindex: 0 });
  #turn = -1;
  #rule = "";

  /** @param {import("./app.js").Session} session @param {Record<string, any>} rules */
  constructor(session, rules) {
    this.session = session;
    this.rules = rules;
    new ResizeObserver(() => this.#toEnd()).observe(this.element);
  }

  /** @param {any[]} lines @param {any[]} players */
  show(lines, players) {
    this.#turn = -1;
    fill(this.element, lines.map(line => this.#items(line, players)));
    this.#toEnd();
  }

  /** @param {any} line @param {any[]} players */
  add(line, players) {
    this.element.append(...this.#items(line, players));
    this.#toEnd();
  }

  #items({ turn, seat, kind, text, rule }, players) {
    const items = [];
    if (turn !== this.#turn) {
      items.push(h("li.turn", { style: turn ? `--seat: ${players[seat].colour}` : null },
        turn ? [players[seat].name, h("span.faint", {}, `turn ${turn.toLocaleString("en")}`)] : "Getting ready"));
    }
    // A run of steps by one rule names it once.
    const isNamed = turn === this.#turn && rule === this.#rule;
    [this.#turn, this.#rule] = [turn, rule];
    if (kind !== "turn") items.push(h("li", {}, h("span", {}, told(text)), " ", !isNamed && ruleButton(this.session, this.rules, rule)));
    return items;
  }

  #toEnd() {
    this.element.scrollTop = this.element.scrollHeight;
  }
}
