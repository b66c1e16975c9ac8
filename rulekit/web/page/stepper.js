// Steps through a failing game on the drawn table.

import { dialog, fill, h, icon, told } from "./dom.js";
import { Tabletop } from "./tabletop.js";

/** Lines of a rule file in a dialog, with a way to them if they are the user's own.
 * @param {import("./app.js").Session} session @param {string} title @param {string} sentence
 * @param {{file: string, line: number, text: string}} source */
export function showSource(session, title, sentence, source) {
  const code = [h("pre", { tabindex: 0 }, source.text), h("p.faint", {}, `${source.file}, line ${source.line}`)];
  const body = sentence ? [h("p", {}, sentence), h("details", {}, h("summary", {}, "Show its lines"), code)] : code;
  const go = source.file === session.file.game ? [{ label: "Edit it", run: () => session.goToLine(source.line) }] : [];
  dialog(title, body, [...go, { label: "Close", primary: true }]);
}

/** Opens the rule behind a step.
 * @param {import("./app.js").Session} session @param {Record<string, any>} rules @param {string} name */
export function ruleButton(session, rules, name) {
  const onclick = () => showSource(session, "The rule", rules[name].sentence, rules[name].source);
  return Object.hasOwn(rules, name) && h("button.rule", { onclick, title: rules[name].sentence, "aria-label": `Rule ${name}`, "data-key": `rule of step ${name}` }, "Why?");
}

const STEP_SECONDS = 1.1;

/** It opens at the step where the breach can be seen, or `plays` up to there. That step is marked with the `ending`.
 * @param {import("./app.js").Session} session @param {any} game @param {Record<string, any>} rules */
export function stepper(session, game, rules, { ending = "Here the law is broken.", plays = false } = {}) {
  const { frames, seen_at: seenAt } = game;
  let scene = {};
  const scenes = frames.map(frame => (scene = { ...scene, ...frame.scene }));
  const [table, story, last] = [new Tabletop(game.art), h("ol.story"), frames.length - 1];
  const [heading, said] = [h("h4"), h("p.unseen", { role: "status" })];
  const slider = h("input", { type: "range", min: 0, max: last, "aria-label": "Step", oninput: () => go(slider.valueAsNumber) });
  let at = seenAt;
  const note = (text, kind, number) => h(`li.${kind}`, { class: at < number ? "ahead" : "" }, text);

  /** @param {number} wanted */
  function go(wanted) {
    at = Math.max(0, Math.min(last, wanted));
    const { turn, text, spaces } = frames[at];
    slider.value = String(at);
    slider.ariaValueText = said.textContent = `Step ${at + 1} of ${last + 1}. ${text}`;
    table.show(scenes[at], game.cards, spaces);
    fill(heading, turn ? `Turn ${turn.toLocaleString("en")}` : "Getting ready", h("span.faint", {}, `step ${at + 1} of ${last + 1}`));
    fill(story, frames.flatMap((frame, number) => frame.turn !== turn ? [] : [
      number === 0 && game.turns_left_out > 0 && note("The earlier turns are left out.", "faint", 0),
      h("li", { "aria-current": number === at ? "step" : null, class: number > at ? "ahead" : "" },
        h("span", { onclick: () => go(number) }, told(frame.text)), ruleButton(session, rules, frame.rule),
        number === at && Object.hasOwn(rules, frame.rule) && rules[frame.rule].sentence !== text && h("p.faint", {}, `By the rule: ${rules[frame.rule].sentence}`)),
      frame.repeats && note(`${frame.repeats.steps > 1 ? `These ${frame.repeats.steps} steps come` : "This step comes"} ${frame.repeats.times} times in a row. The repeats are left out.`, "faint", number),
      frame.is_cut && note("This turn goes on, and the rest is left out.", "faint", number),
      number === seenAt && note(game.goes_on ? "And so it goes on." : ending, "end", number),
    ]));
    showCurrent();
  }

  function showCurrent() {
    const current = story.querySelector("[aria-current]");
    if (current instanceof HTMLElement) story.scrollTop = current.offsetTop - story.clientHeight / 3;
  }
  new ResizeObserver(showCurrent).observe(story);

  const button = (name, label, to) => h("button.round", { "aria-label": label, title: label, onclick: () => go(to()) }, icon(name));
  const isPlayed = plays && !matchMedia("(prefers-reduced-motion: reduce)").matches;
  const stop = () => clearInterval(timer);
  const timer = isPlayed ? setInterval(() => (at < seenAt && story.isConnected ? go(at + 1) : stop()), 1000 * STEP_SECONDS) : 0;
  go(isPlayed ? 0 : seenAt);
  return h("div.step-through", { onpointerdown: stop, onkeydown: stop }, table.element, h("div.steps", {},
    h("div.transport", { "data-repeats": true }, button("first", "First step", () => 0), button("back", "Step back", () => at - 1), slider,
      button("next", "Step on", () => at + 1), button("last", "Last step", () => last)),
    heading, story, said));
}
