// A race against the clock: a key and a touch area for each person.

import { h, told } from "./dom.js";

// Runs of neighbouring keys, far apart.
const KEYS = ["asdfg", "lkjh", "zxcv", "mnb", "qwert", "poiuy"];
const KEYS_FOR_ONE = "123456789";

/** One race, from the moment that it shows. It tells the server of each press, and of each time when a bot is due. */
export class RaceClock {
  #began = performance.now();
  #timer = 0;
  /** An option keeps its key while it lasts, so that a finger on its way never hits another. @type {Map<string, string>} */
  #keys = new Map();
  /** @type {Map<string, () => void>} */
  #presses = new Map();
  /** Presses not yet sent, in their order. @type {any[]} */
  #queue = [];
  /** @type {any} */
  #prompt = null;
  #isSending = false;

  /** @param {number} number @param {(request: object) => void} send */
  constructor(number, send) {
    this.number = number;
    this.send = send;
  }

  /** @param {any} prompt @param {any} state */
  show(prompt, state) {
    this.stop();
    [this.#prompt, this.#isSending] = [prompt, false];
    if (prompt.next_bot !== null) {
      const due = Math.ceil(prompt.next_bot * 1000);
      this.#timer = setTimeout(() => this.#tell({ milliseconds: due }), this.#began + due - performance.now());
    }
    const pads = prompt.racers.map(({ seat, options }) => {
      const { name, colour } = state.scene.players[seat];
      const bank = [...(state.people.length > 1 ? KEYS[state.people.indexOf(seat)] ?? "" : KEYS_FOR_ONE)];
      const ids = options.map((_, at) => `${seat} ${identity(options, at)}`);
      const free = bank.filter(key => !ids.some(id => this.#keys.get(id) === key));
      return h("div.pad", { style: `--seat: ${colour}`, role: "group", "aria-label": name }, options.map((option, at) => {
        const key = this.#keys.get(ids[at]) ?? free.shift();
        const press = () => this.press(seat, at);
        if (key) this.#keys.set(ids[at], key);
        if (key) this.#presses.set(key, press);
        // Several fingers may be down at once, which gives no click.
        return h("button", { onpointerdown: press, onclick: event => event.detail || press(), "aria-keyshortcuts": key, "aria-label": `${name}: ${option.label}` },
          h("b", {}, name), options.length > 1 && h("span", {}, told(option.label)), key && h("kbd", {}, key.toUpperCase()));
      }));
    });
    const pass = () => this.#tell({ passes: true });
    if (prompt.optional) this.#presses.set(" ", pass);
    const passing = prompt.optional && h("button", { onclick: pass, "aria-keyshortcuts": "Space" }, "Let it go", h("kbd", {}, "Space"));
    queueMicrotask(() => this.#flush());
    return h("div.pads", {}, pads, passing);
  }

  /** @param {number} seat @param {number} at */
  press(seat, at) {
    this.#tell({ seat, wanted: identity(this.#prompt.racers.find(racer => racer.seat === seat).options, at) });
  }

  /** Says whether the key is one of the race's. @param {KeyboardEvent} event */
  hear(event) {
    const press = this.#presses.get(event.key.toLowerCase());
    if (!event.repeat) press?.();
    return Boolean(press);
  }

  stop() {
    clearTimeout(this.#timer);
    this.#presses.clear();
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
      const options = this.#prompt.racers.find(racer => racer.seat === news.seat)?.options ?? [];
      const option = options.findIndex((_, at) => identity(options, at) === wanted);
      if (wanted && option < 0) continue;
      this.#isSending = true;
      this.send({ ...news, option });
    }
  }
}

/** What an option is known by while others come and go. @param {any[]} options @param {number} at */
const identity = (options, at) => `${options[at].label} ${options.slice(0, at).filter(other => other.label === options[at].label).length}`;
