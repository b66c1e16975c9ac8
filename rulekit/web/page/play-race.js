// A race against the clock: a key and a touch area for each person.

import { DOUBLE_PRESS, fill, h, icon, image, told } from "./dom.js";

// Runs of neighbouring keys, far apart.
const KEYS = ["asdfg", "lkjh", "zxcv", "mnb", "qwert", "poiuy"];
const KEYS_FOR_ONE = "123456789";

/** A touch area and its key. `wanted` is the option that it stands for, if that is still to be had.
 * @typedef {{button: HTMLButtonElement, key: string | undefined, wanted: string | null}} Slot */

/**
 * One race, from the moment that it shows. It tells the server of each press, and of each time when a bot is due.
 * Every pad and key stays where it is until the race is over, so that a finger on its way never hits another.
 */
export class RaceClock {
  #began = performance.now();
  #timer = 0;
  /** @type {Map<number, {name: string, keys: string, element: HTMLElement, slots: Slot[], pressed: number}>} */
  #pads = new Map();
  /** Presses not yet sent, in their order. @type {any[]} */
  #queue = [];
  /** @type {any} */
  #prompt = null;
  #isSending = false;
  /** Of each option, by its label. @type {Map<string, any>} */
  #pictures;

  /** @param {any} prompt @param {any} state @param {(request: object) => void} send */
  constructor(prompt, state, send) {
    const { people, scene } = state;
    this.number = prompt.number;
    this.send = send;
    const options = prompt.racers.flatMap(racer => racer.options);
    this.#pictures = new Map(options.map(option => [option.label, option.picture ?? pictureOf(option.target, state)]));
    const most = Math.max(...prompt.racers.map(racer => racer.options.length));
    const isWhole = prompt.is_whole && [...this.#pictures.values()].every(Boolean);
    // One thing that all go for lies between the pads, and not on each.
    const isOne = most === 1 && this.#pictures.size === 1;
    const stake = isWhole && isOne && image(this.#pictures.get(options[0].label), { class: "stake" });
    if (isOne) this.#pictures.clear();
    for (const [at, seat] of people.entries()) {
      const { name, colour } = scene.players[seat];
      const needs = prompt.needs[seat].map(pile => pictureOf(`pile ${pile}`, state)).filter(Boolean);
      const isPictured = isWhole || needs.length > 0 || [...this.#pictures.values()].some(Boolean);
      const kinds = { pictured: isPictured, single: stake, many: most > 2 };
      // With one option, the whole pad is its button.
      const onpointerdown = () => most === 1 && this.#press(seat, this.#pad(seat).slots[0].wanted);
      const element = h("div.pad", { style: `--seat: ${colour}`, role: "group", "aria-label": name, onpointerdown, class: Object.keys(kinds).filter(kind => kinds[kind]).join(" ") },
        isPictured && h("b.name", {}, name), needs.length > 0 && h("div.needs", {}, needs.map(picture => image(picture))));
      this.#pads.set(seat, { name, keys: people.length > 1 ? KEYS[at] ?? "" : KEYS_FOR_ONE, element, slots: [], pressed: -Infinity });
      this.#addSlot(seat);
    }
    const passing = prompt.optional && h("button", { onclick: () => this.#tell({ passes: true }), "aria-keyshortcuts": "Space" }, prompt.refusal || "Let it go", h("kbd", {}, "Space"));
    const pads = [...this.#pads.values()].map(pad => pad.element);
    const far = stake ? pads.splice(Math.ceil(pads.length / 2)) : [];
    this.element = h("div.pads", { class: isWhole ? "whole" : "" }, isWhole ? [h("div.bank", {}, far), stake, h("div.bank", {}, pads)] : pads, passing);
  }

  /** @param {number} seat */
  #addSlot(seat) {
    const { name, keys, element, slots } = this.#pad(seat);
    const key = keys[slots.length];
    const press = () => this.#press(seat, slot.wanted);
    // Several fingers may be down at once, which gives no click.
    const button = h("button", { onpointerdown: press, onclick: event => event.detail || press(), "aria-keyshortcuts": key },
      h("b", {}, name), h("span"), key && h("kbd", {}, key.toUpperCase()));
    /** @type {Slot} */
    const slot = { button, key, wanted: null };
    slots.push(slot);
    element.append(button);
    return slot;
  }

  /** @param {number} seat */
  #pad(seat) {
    const pad = this.#pads.get(seat);
    if (!pad) throw new Error("Only people have pads.");
    return pad;
  }

  /** @param {any} prompt */
  show(prompt) {
    this.stop();
    [this.#prompt, this.#isSending] = [prompt, false];
    if (prompt.next_bot !== null) {
      const due = Math.ceil(prompt.next_bot * 1000);
      this.#timer = setTimeout(() => this.#tell({ milliseconds: due }), this.#began + due - performance.now());
    }
    for (const [seat, { name, slots, element }] of this.#pads) {
      const options = this.#optionsOf(seat);
      /** @type {(string | null)[]} */
      const ids = options.map((_, at) => identity(options, at));
      for (const slot of slots) if (!ids.includes(slot.wanted)) slot.wanted = null;
      for (const [at, { label }] of options.entries()) {
        if (slots.some(slot => slot.wanted === ids[at])) continue;
        const slot = slots.find(found => !found.wanted) ?? this.#addSlot(seat);
        slot.wanted = ids[at];
        slot.button.ariaLabel = `${name}: ${label}`;
        const picture = this.#pictures.get(label);
        if (picture) slot.button.children[1].replaceWith(image(picture, { alt: "" }));
        else if (options.length > 1 || slots.length > 1 || slot.button.querySelector("img")) slot.button.children[1].replaceWith(h("span", {}, told(label)));
      }
      for (const slot of slots) slot.button.disabled = !slot.wanted;
      const call = !options.length && prompt.calls.findLast(found => found.seat === seat);
      if (call && !element.querySelector(".call")) element.append(callMark(call));
    }
    queueMicrotask(() => this.#flush());
  }

  /** @param {number} seat @returns {any[]} */
  #optionsOf(seat) {
    return this.#prompt.racers.find(racer => racer.seat === seat)?.options ?? [];
  }

  /** @param {number} seat @param {number} at */
  press(seat, at) {
    this.#press(seat, identity(this.#optionsOf(seat), at));
  }

  /** @param {number} seat @param {string | null} wanted */
  #press(seat, wanted) {
    const [pad, now] = [this.#pad(seat), performance.now()];
    if (!wanted || now < pad.pressed + DOUBLE_PRESS) return;
    pad.pressed = now;
    this.#tell({ seat, wanted });
  }

  /** Says whether the key is one of the race's. @param {KeyboardEvent} event */
  hear({ key, repeat }) {
    if (key === " " && this.#prompt.optional) {
      if (!repeat) this.#tell({ passes: true });
      return true;
    }
    for (const [seat, { slots }] of this.#pads) {
      const slot = slots.find(found => found.key === key.toLowerCase());
      if (slot && !repeat) this.#press(seat, slot.wanted);
      if (slot) return true;
    }
    return false;
  }

  stop() {
    clearTimeout(this.#timer);
  }

  /** @param {object} news */
  #tell(news) {
    this.#queue.push({ milliseconds: Math.round(performance.now() - this.#began), ...news });
    this.#flush();
  }

  /** A press that came while the server was asked counts if what it was meant for is still there. */
  #flush() {
    while (!this.#isSending && this.#queue.length) {
      const { wanted, ...news } = this.#queue.shift();
      const options = this.#optionsOf(news.seat);
      const option = options.findIndex((_, at) => identity(options, at) === wanted);
      if (wanted && option < 0) continue;
      this.#isSending = true;
      this.send({ ...news, option });
    }
  }
}

/** What an option is known by while others come and go. @param {any[]} options @param {number} at */
const identity = (options, at) => `${options[at].label} ${options.slice(0, at).filter(other => other.label === options[at].label).length}`;

/** That of a card on the table, or of a pile's top card. @param {string} thing @param {any} state */
function pictureOf(thing, { scene, cards }) {
  const [kind, index, depth = 0] = thing.split(" ");
  const pile = ["card", "pile"].includes(kind) && scene.piles.find(found => found.index === Number(index));
  return cards[pile?.cards?.[depth]];
}

/** @param {any} call */
const callMark = ({ is_right: isRight }) => h("span.call", { class: isRight ? "right" : "wrong" }, icon(isRight ? "good" : "bad"));

/** A tick or a cross for each try. The reason that shows first is that of the last wrong one.
 * @param {any[]} calls @param {any[]} players */
export function callsOf(calls, players) {
  const why = h("div");
  const explain = chosen => {
    fill(why, told(calls[chosen].text));
    for (const [at, button] of buttons.entries()) button.ariaPressed = String(at === chosen);
  };
  const buttons = calls.map((call, at) => h("button", { style: `--seat: ${players[call.seat].colour}`, onclick: () => explain(at) }, callMark(call), players[call.seat].name));
  explain(Math.max(0, calls.findLastIndex(call => !call.is_right)));
  return h("div.calls", {}, buttons, why);
}
