// The Play screen. The game itself stays with the server, which sends only what the people at the screen may see.

import { DOUBLE_PRESS, busy, dialog, empty, fill, h, icon, messageOf, prose, toast, told } from "./dom.js";
import { storage } from "./drafts.js";
import { fitOptions, fitTable } from "./play-fit.js";
import { MOST_LISTED, numberForm, searchable } from "./play-long-lists.js";
import { RaceClock, callsOf } from "./play-race.js";
import { seatsForm } from "./play-seats.js";
import { StoryList } from "./play-story.js";
import { routeTo } from "./rulefile.js";
import { Latest, ask, pause } from "./server.js";
import { showSource } from "./stepper.js";
import { Tabletop } from "./tabletop.js";

/** Milliseconds at the usual pace. */
const [FRAME, GLIMPSE, STRIDE, LONGEST_TURN, BETWEEN_TURNS, BEFORE_RACE, LONG_WAIT] = [520, 1100, 230, 7000, 450, 900, 2500];
/** @type {Record<string, number>} */
const PACES = { Slow: 1.8, Usual: 1, Fast: 0.35, Instant: 0 };

/** @param {import("./app.js").Session} session @returns {import("./app.js").Screen} */
export function playScreen(session) {
  const { file } = session;
  const element = h("div.play-screen");
  const visits = new Latest();
  let isShowing = false;

  async function open() {
    const signal = visits.next();
    fill(element, busy("Setting the table…"));
    try {
      const setup = await file.ask("play_setup", {}, signal);
      const table = new PlayTable(session, setup, signal, chooseSeats);

      /** @param {boolean} canGoBack */
      function chooseSeats(canGoBack) {
        table.stop();
        const sitDown = () => fill(element, table.element);
        const begin = seats => table.begin(seats, sitDown);
        const back = () => {
          sitDown();
          table.act("look");
        };
        fill(element, h("div.scrolls", {}, seatsForm(setup, file.game, begin, canGoBack ? back : null)));
        focusFirst(element);
      }
      fill(element, table.element);
      table.act("look");
    } catch (error) {
      if (signal.aborted) return;
      const edit = h("a.button.primary", { href: routeTo(file.game, "edit") }, "Go to Edit");
      fill(element, empty("This cannot be played yet", messageOf(error), edit, h("button", { onclick: open }, "Try again")));
    }
  }

  file.addEventListener("change", () => isShowing && open());
  return {
    element,
    show(signal) {
      isShowing = true;
      signal.addEventListener("abort", () => {
        isShowing = false;
        visits.next();
        // A hand must not wait here for whoever comes back.
        fill(element);
      });
      open();
    },
  };
}

/** @param {Element} parent */
function focusFirst(parent) {
  const first = parent.querySelector("[data-first]");
  if (first instanceof HTMLElement && !document.querySelector("dialog")) first.focus({ preventScroll: true });
}

/** A choice with one option is asked all the same after an undo, with a piece in the hand, and where a quick answer from behind the curtain would tell of a hand.
 * @param {any} state @param {string} act What led to it. */
function needsNoAsking({ prompt, looking }, act) {
  if (prompt.kind !== "choice" || prompt.options.length !== 1 || prompt.refusal || prompt.how_many || prompt.lifted || ["undo", "hint"].includes(act)) return false;
  return looking === null || prompt.options[0].target.startsWith("player ");
}

class PlayTable {
  /** What is being shown or waited for. */
  #acts = new Latest();
  /** A person's request outlives that, or Undo could not know whether it had counted. */
  #requests = new AbortController();
  /** Done when every request so far is. @type {Promise<unknown>} */
  #sent = Promise.resolve();
  /** Of the game on the server, or null once a request has had no answer. @type {string | null} */
  #version = null;
  /** Done when the latest press can no longer become a double one. @type {Promise<unknown>} */
  #pressEnded = Promise.resolve();
  #prompt = h("section.prompt", { "aria-label": "What comes next", tabindex: -1, "data-repeats": true });
  #curtain = h("div.curtain", { hidden: true, tabindex: -1 });
  #said = h("p.unseen", { role: "status" });
  #undo = h("button", { onclick: () => this.act("undo", { seat: this.#state?.looking }), disabled: true, "data-repeats": true }, "Undo");
  #pace = h("select", { "aria-label": "Pace", onchange: () => storage()?.setItem("rulekit pace", this.#pace.value) },
    Object.keys(PACES).map(name => h("option", { value: name, selected: name === (storage()?.getItem("rulekit pace") ?? "Usual") }, `${name} pace`)));
  /** The server's latest response. @type {any} */
  #state = null;
  /** @type {RaceClock | null} */
  #race = null;
  /** What a click on each thing on the table does. @type {Map<string, () => void>} */
  #offers = new Map();
  #pressed = "";
  #warning = "";
  #isSaving = false;

  /** @param {import("./app.js").Session} session @param {any} setup @param {AbortSignal} visit @param {(canGoBack: boolean) => void} chooseSeats */
  constructor(session, setup, visit, chooseSeats) {
    this.session = session;
    this.setup = setup;
    this.visit = visit;
    this.chooseSeats = chooseSeats;
    this.table = new Tabletop(setup.art);
    this.table.near = 0;
    this.table.fit = () => fitTable(this.felt, false);
    this.story = new StoryList(session, setup.rules);
    this.felt = h("div.felt.scrolls", { "data-repeats": true, onpointerdown: event => this.#race && this.#touch(event), onclick: event => this.#race || this.#touch(event) }, this.table.element);
    const tools = h("div.tools", {}, this.#undo, h("button", { onclick: () => this.#save() }, "Save replay"),
      h("button", { onclick: () => chooseSeats(true) }, "New game"), this.#pace);
    this.element = h("div.play", {}, this.felt, this.#prompt, this.#curtain, tools, this.story.element, this.#said);
    visit.addEventListener("abort", () => this.stop());
    new ResizeObserver(() => this.#fit()).observe(this.element);
    const notePress = () => (this.#pressEnded = new Promise(resolve => setTimeout(resolve, DOUBLE_PRESS)));
    for (const type of ["pointerdown", "click", "keydown"]) addEventListener(type, notePress, { signal: visit, capture: true });
    addEventListener("keydown", event => {
      if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
      // A key that is held down would answer for the next player too.
      if (this.#race?.hear(event) || (event.repeat && ["Enter", " "].includes(event.key) && this.element.isConnected)) event.preventDefault();
    }, { signal: visit });
    // Whoever wakes the screen may be somebody else.
    document.addEventListener("visibilitychange", () => document.hidden && this.#state?.shared_scene && this.#hide(), { signal: visit });
  }

  /** Calls off all that is under way, and leaves no secret on the table. */
  stop() {
    this.#requests.abort();
    this.#requests = new AbortController();
    this.#conceal();
    this.#disable();
    return this.#interrupt();
  }

  #interrupt() {
    this.#race?.stop();
    this.#race = null;
    return this.#acts.next();
  }

  #disable() {
    this.#offer([]);
    for (const part of [this.#prompt, this.#curtain]) for (const button of part.querySelectorAll("button")) button.disabled = true;
  }

  /** Takes all that was for one person's eyes out of the page. */
  #conceal() {
    const state = this.#state;
    if (!state?.shared_scene) return;
    this.#state = { ...state, looking: null, shared_scene: null };
    this.table.show(state.shared_scene, state.cards);
    this.story.show([], []);
    this.#said.textContent = "";
    this.#offer([]);
    this.#say("");
  }

  #hide() {
    this.#conceal();
    this.act("look");
  }

  /** @param {string} act @param {object} more @param {AbortSignal} [signal] */
  #ask(act, more, signal = undefined) {
    const { game, text, isShipped } = this.session.file;
    return ask("play", { game, texts: isShipped ? {} : { [game]: text }, act, version: this.#version, ...more }, signal);
  }

  /** One at a time, each about the game as the one before left it. @param {string} act @param {object} more @param {AbortSignal} signal */
  #send(act, more, signal) {
    const sent = this.#sent.then(async () => {
      if (act === "undo") this.#version ??= (await this.#ask("look", {}, signal)).version;
      const asked = this.#ask(act, more, signal);
      this.#version = null;
      const state = await asked;
      this.#version = state.version;
      state.boards?.forEach((art, at) => this.table.boards[at]?.repaint(art));
      return state;
    });
    this.#sent = sent.catch(() => {});
    return sent;
  }

  /** @param {object[]} seats @param {() => void} sitDown */
  async begin(seats, sitDown) {
    const signal = this.stop();
    const state = await this.#send("new", { seats }, signal);
    await this.#pressEnded;
    if (signal.aborted) return;
    sitDown();
    this.#settle(state, signal);
  }

  /** `isUnasked` is for a turn that no person began. @param {string} act @param {object} [more] */
  async act(act, more = {}, isUnasked = false) {
    const signal = act === "race" ? this.#acts.next() : this.#interrupt();
    if (act !== "race") this.#disable();
    if (["answer", "turn"].includes(act) && !isUnasked) this.#undo.disabled = false;
    this.element.dataset.prompt = "busy";
    const timer = setTimeout(() => signal.aborted || this.#waitsLong(), LONG_WAIT);
    try {
      const state = await this.#send(act, more, isUnasked ? signal : this.#requests.signal).finally(() => clearTimeout(timer));
      signal.throwIfAborted();
      const { prompt } = state;
      if (state.looking !== this.#state?.looking) this.#conceal();
      const isFirst = !this.#state;
      this.#state = state;
      this.#undo.disabled = !state.can_undo;
      const frames = state.frames ?? [];
      const shown = state.waits_for_tap ? frames.findLastIndex(frame => frame.line.kind === "sees") + 1 : 0;
      if (shown) await this.#showToAll(frames.slice(0, shown), state.cards, signal);
      await this.#animate(frames.slice(shown), state.cards, signal, prompt.kind !== "choice");
      // The second half of a double press must not answer what comes next.
      const goesOn = prompt.kind === "race" ? prompt.number === this.#race?.number : prompt.kind === "going" || prompt.chosen?.length || ["unpick", "hint"].includes(act);
      if (!goesOn) await this.#pressEnded;
      signal.throwIfAborted();
      this.#settle(state, signal, isFirst, act);
    } catch (error) {
      if (!signal.aborted) this.#failed("This did not work", messageOf(error));
    }
  }

  /** What everybody is shown stays on the table until they have seen it. @param {any[]} frames @param {any} cards @param {AbortSignal} signal */
  async #showToAll(frames, cards, signal) {
    const { scene } = frames.at(-1);
    const shown = frames.filter(({ line }) => line.kind === "sees").map(({ line }) => line.text).join("\n");
    if (!PACES[this.#pace.value]) for (const { line } of frames) this.story.add(line, scene.players);
    await this.#animate(frames, cards, signal, false);
    await this.#pressEnded;
    signal.throwIfAborted();
    this.#uncover();
    this.table.show(scene, cards);
    this.element.dataset.prompt = "showing";
    this.#said.textContent = shown;
    await new Promise(resolve => {
      this.#say("For everybody to see", told(shown), this.#button("Go on", () => resolve(null)));
      this.#fit();
    });
    signal.throwIfAborted();
    this.#disable();
    this.element.dataset.prompt = "busy";
  }

  #waitsLong() {
    const stop = () => this.#failed("Stopped", "The game stands where it stood. If a bot takes too long, begin a new game with a weaker one. If a rule never ends, Check will find it.");
    this.#uncover();
    this.#say([icon("busy"), " Still thinking…"], "", h("button", { onclick: stop }, "Stop"));
  }

  /** @param {string} title @param {string} text */
  #failed(title, text) {
    this.stop();
    this.#uncover();
    this.element.dataset.prompt = "failed";
    this.#say(title, prose(text), this.#button("Try again", () => this.act("look")), this.#link("check", "Go to Check"));
  }

  async #save() {
    const { file } = this.session;
    if (this.#isSaving) return;
    this.#isSaving = true;
    try {
      const { name } = await this.#ask("save", {});
      if (name) toast(h("span", {}, prose(`Saved as \`${name}\`.`), !file.isSaved && " Save your rules too, for it to open as it was played."));
    } catch (error) {
      dialog("Not saved", h("p", {}, prose(messageOf(error))), [{ label: "Close", primary: true }]);
    }
    this.#isSaving = false;
  }

  /** @param {number} milliseconds @param {AbortSignal} signal */
  #rest(milliseconds, signal) {
    return pause(milliseconds * PACES[this.#pace.value], signal);
  }

  /** Shows each new step in its turn. @param {any[]} frames @param {any} cards @param {AbortSignal} signal @param {boolean} restsAtEnd */
  async #animate(frames, cards, signal, restsAtEnd) {
    if (!frames.length || !PACES[this.#pace.value]) return;
    this.#race?.stop();
    this.#uncover();
    const lengthOf = ({ line }) => (line.kind === "turn" ? 0 : line.kind === "sees" ? GLIMPSE : line.kind === "choice" ? FRAME / 2 : FRAME);
    const haste = Math.min(1, LONGEST_TURN / frames.reduce((sum, frame) => sum + lengthOf(frame) + STRIDE * (frame.walk?.spaces.length ?? 0), 0));
    for (const [at, frame] of frames.entries()) {
      const { line, scene, walk } = frame;
      this.story.add(line, scene.players);
      this.#say(told(line.text), this.setup.rules[line.rule]?.sentence);
      this.#prompt.style.setProperty("--seat", scene.players[line.seat].colour);
      for (const space of walk?.spaces ?? []) {
        const pawns = scene.pawns.map(([pawn, stands]) => [pawn, pawn === walk.pawn ? space : stands]);
        for (const board of this.table.boards) board.placePawns(pawns, this.setup.art.pawns);
        await this.#rest(STRIDE * haste, signal);
      }
      this.table.show(scene, cards);
      this.table.element.classList.toggle("rolling", line.kind === "roll");
      if (at < frames.length - 1 || restsAtEnd) await this.#rest(lengthOf(frame) * haste, signal);
    }
  }

  /** Shows the game as it now stands, and what it waits for. @param {any} state @param {AbortSignal} signal */
  #settle(state, signal, isFirst = false, act = "") {
    const { prompt, scene } = state;
    this.#state = state;
    this.#undo.disabled = !state.can_undo;
    this.#uncover();
    if (prompt.kind === "none") return this.chooseSeats(false);
    if (prompt.kind !== "race" || prompt.number !== this.#race?.number) {
      this.#race?.stop();
      this.#race = null;
    }
    if (state.warning && state.warning !== this.#warning) toast((this.#warning = state.warning));
    this.felt.hidden = !scene;
    this.table.element.classList.remove("rolling");
    this.story.show(state.story ?? [], scene?.players);
    if (scene) {
      this.table.own = state.looking ?? (state.people.length === 1 ? state.people[0] : null);
      // A board does not turn, so nor do the seats round it.
      if (!this.table.boards.length) this.table.near = this.table.own ?? this.table.near;
      this.table.show({ ...scene, current: prompt.seat ?? scene.current }, state.cards, state.winning_line);
    }
    this.#prompt.style.setProperty("--seat", scene?.players[prompt.seat ?? prompt.winners?.[0]]?.colour ?? "var(--gold)");
    this.#offer([]);
    this.element.dataset.prompt = prompt.kind;
    if (needsNoAsking(state, act)) this.#takeOnlyOption(prompt, signal);
    else this.#put(prompt, scene?.players[prompt.seat]?.name, isFirst, signal);
    if (prompt.calls?.length && !this.#race) this.#prompt.prepend(callsOf(prompt.calls, scene.players));
    this.#fit();
    const news = (state.frames ?? []).map(frame => frame.line.text);
    const lying = prompt.kind === "race" ? prompt.racers[0].options.map(option => option.label) : [];
    this.#said.textContent = [...news, (this.#curtain.hidden ? this.#prompt : this.#curtain).querySelector("h2")?.textContent, ...lying].join(" ");
  }

  #fit() {
    fitOptions(this.#prompt);
    fitTable(this.felt, true);
  }

  /** @param {any} prompt @param {string} name @param {boolean} isFirst @param {AbortSignal} signal */
  #put(prompt, name, isFirst, signal) {
    const { seat } = prompt;
    switch (prompt.kind) {
      case "turn":
        return this.#say(`${name}’s turn`, "", this.#button(this.#state.people.includes(seat) ? "Take my turn" : "Go on", () => this.act("turn")));
      case "going":
        return this.#goOn(name, seat, signal);
      case "choice":
        return this.#choose(prompt);
      case "race":
        return isFirst ? this.#say("A race is on", prompt.sentence, this.#button("Ready", () => this.#run(prompt))) : this.#run(prompt);
      case "hide":
        return this.#say(`For ${name}’s eyes only`, "Have a look, and then hide it from the others.", this.#button("Hide it", () => this.#hide()));
      case "pass":
        return this.#pass(name, () => this.act("turn", { seat }));
      case "end":
        return this.#say(prompt.text, [prompt.scores && h("strong.scores", {}, prompt.scores, " "), prompt.sentence], this.#button("Play again", () => this.chooseSeats(true)));
      case "fault": {
        const rule = prompt.source && this.#button("Show the rule", () => showSource(this.session, "Here it went wrong", prompt.problem, prompt.source));
        return this.#say(prompt.text, [prose(prompt.problem), " Mend the rule and come back, or undo."], rule, this.#link("edit", "Go to Edit"));
      }
      default: {
        const { turn } = prompt;
        const text = turn === null ? "They are no longer for this many players." : `They part from this game ${turn ? `in turn ${turn}` : "while getting ready"}. To keep it as it was played, save it first.`;
        const onward = turn !== null && this.#button(turn ? `Go on from turn ${turn}` : "Begin it again", () => this.act("accept"));
        return this.#say("The rules have changed", text, onward);
      }
    }
  }

  /** A turn that needs nobody to begin it. @param {string} name @param {number} seat @param {AbortSignal} signal */
  #goOn(name, seat, signal) {
    const { people } = this.#state;
    const hold = () => {
      this.stop();
      this.#say("Paused", "", this.#button("Go on", () => this.act("turn")));
    };
    this.#say(`${name}’s turn`, "", !people.length && h("button", { onclick: hold }, "Pause"));
    const rest = this.setup.has_race && people.length ? pause(BEFORE_RACE, signal) : this.#rest(people.includes(seat) ? 0 : BETWEEN_TURNS, signal);
    rest.then(() => this.act("turn", {}, true), () => {});
  }

  /** @param {any} prompt @param {AbortSignal} signal */
  #takeOnlyOption({ text, options: [{ label }] }, signal) {
    this.element.dataset.prompt = "going";
    this.#say(told(text), ["There is only one: ", told(label)]);
    this.#rest(GLIMPSE, signal).then(() => this.act("answer", { option: 0 }, true), () => {});
  }

  /** @param {any} prompt */
  #choose({ text, how_many: howMany, sentence, options, chosen, lifted, refusal, numbers }) {
    const isScattered = new Set(options.map(option => option.place)).size > 1;
    const answer = option => () => this.act("answer", { option });
    const unpick = option => () => this.act("unpick", { option });
    const button = (option, onclick, more) => h("button.option", { ...more, "data-target": option.target, class: marked.has(option.target) ? "on-table" : "",
      onclick: () => {
        this.#pressed = option.target;
        onclick();
      },
      onpointerenter: () => this.#point(option.target), onfocus: ({ target }) => target.matches(":focus-visible") && this.#point(option.target), onpointerleave: () => this.#point(""), onblur: () => this.#point("") },
      option.label.replace(/^\[(.*)\]$/, "$1"), isScattered && option.place && h("span.faint", {}, option.place));
    const putDown = () => this.act("undo", { seat: this.#state?.looking });
    const held = lifted && !options.some(option => option.target === lifted.target) ? [{ target: lifted.target, release: putDown }] : chosen.map(({ target }, at) => ({ target, release: unpick(at) }));
    this.#offer(options.map((option, at) => [option.target, answer(at)]), held.map(({ target, release }) => [target, release]));
    const marked = new Set([...this.felt.querySelectorAll(".offered:not(.seat)")].map(found => found.getAttribute("data-thing")));
    const buttons = [
      ...chosen.map((option, at) => button(option, unpick(at), { "aria-pressed": true })),
      ...options.map((option, at) => button(option, answer(at), { "aria-pressed": howMany ? false : null })),
    ];
    // Cards come in the order in which they lie, so that a button stays where it is when it is pressed.
    const lying = [...this.felt.querySelectorAll(".cards [data-thing]")].map(card => card.getAttribute("data-thing"));
    buttons.sort((one, other) => lying.indexOf(one.dataset.target ?? "") - lying.indexOf(other.dataset.target ?? ""));
    (buttons.find(found => chosen.length && found.dataset.target === this.#pressed) ?? buttons[0])?.toggleAttribute("data-first");
    const refuse = refusal && h("button", { onclick: answer(null), class: chosen.length ? "primary" : "" }, refusal);
    const asking = numbers ? [buttons, numberForm(numbers, typed => this.act("answer", { typed }))] : buttons.length > MOST_LISTED ? searchable(buttons) : buttons;
    const hint = h("button", { onclick: () => this.act("hint") }, "Hint");
    const { remark } = this.#state;
    this.#say([told(text), howMany && ` Choose ${howMany}.`], sentence, buttons.some(found => found.matches(".on-table")) && h("span.faint.pointer", {}, "Pick what is marked."), asking, refuse, lifted && h("button", { onclick: putDown }, "Put it down"), hint, remark && h("p", { role: "alert" }, told(remark.replaceAll("`", ""))));
  }

  /** @param {any} prompt */
  #run(prompt) {
    const race = (this.#race ??= new RaceClock(prompt, this.#state, request => this.act("race", request)));
    race.show(prompt);
    if (!race.element.isConnected) this.#say(prompt.text, prompt.sentence, race.element);
    const [{ seat, options }] = prompt.racers;
    if (this.#state.people.length === 1) this.#offer(options.map((option, at) => [option.target, () => race.press(seat, at)]));
  }

  /** The table behind it holds only what everybody may see. @param {string} name @param {() => void} look */
  #pass(name, look) {
    fill(this.#curtain, h("div.panel", {}, h("h2", {}, `Pass the screen to ${name}`), h("p", {}, "Everybody else, look away."), this.#button(`I am ${name}`, look)));
    this.#curtain.style.cssText = this.#prompt.style.cssText;
    this.#say("");
    this.#curtain.hidden = false;
    this.#prompt.hidden = true;
    // Not its button, which an Enter that was meant for something else would press.
    if (!document.querySelector("dialog")) this.#curtain.focus({ preventScroll: true });
  }

  #uncover() {
    this.#curtain.hidden = true;
    this.#prompt.hidden = false;
  }

  /** @param {any} title @param {any} [text] @param {...any} actions */
  #say(title, text = "", ...actions) {
    const hadFocus = document.activeElement === document.body || document.activeElement?.matches("main, .prompt, .prompt *, .felt *, .curtain *");
    fill(this.#prompt, h("div.words", {}, h("h2", {}, title), text && h("p.faint", {}, text)), h("div.actions", {}, actions));
    fitOptions(this.#prompt);
    if (!hadFocus) return;
    this.#prompt.focus({ preventScroll: true });
    focusFirst(this.#prompt);
  }

  /** @param {string} label @param {() => any} onclick */
  #button(label, onclick) {
    return h("button.primary", { onclick, "data-first": true }, label);
  }

  /** @param {string} screen @param {string} label */
  #link(screen, label) {
    return h("a.button", { href: routeTo(this.session.file.game, screen) }, label);
  }

  /** Lets things on the table be clicked. One that stands for several options is left to their buttons.
   * @param {[string, () => void][]} offers @param {[string, () => void][]} [chosen] */
  #offer(offers, chosen = []) {
    const all = [...offers, ...chosen];
    this.#offers = new Map(all.filter(([thing]) => all.filter(([other]) => other === thing).length === 1));
    const spaces = [...this.#offers.keys()].filter(thing => thing.startsWith("space ")).map(thing => Number(thing.slice(6)));
    for (const board of this.table.boards) board.offerSpaces(spaces, () => {});
    for (const element of this.felt.querySelectorAll("[data-thing]")) {
      const thing = element.getAttribute("data-thing") ?? "";
      element.classList.toggle("offered", this.#offers.has(thing));
      element.classList.toggle("chosen", chosen.some(([other]) => other === thing));
    }
    this.#point("");
  }

  /** @param {string} thing */
  #point(thing) {
    for (const element of this.felt.querySelectorAll(".pointed, .offered")) element.classList.toggle("pointed", element.getAttribute("data-thing") === thing);
  }

  /** @param {Event} event */
  #touch({ target }) {
    const thing = target instanceof Element && target.closest(".offered")?.getAttribute("data-thing");
    if (thing) this.#offers.get(thing)?.();
    else if (this.element.dataset.prompt === "turn" && target instanceof Element && target.matches(".middle :is(.cards, .rolled) img")) this.act("turn");
  }
}
