// House rules without typing: settings, switches, and spaces and cards to click.

import { boardView } from "./board-controls.js";
import { builderButtons, changeButton, ownRules } from "./builder.js";
import { deckView } from "./card-controls.js";
import { betweenClicks, busy, empty, fill, h, messageOf, prose, toast } from "./dom.js";
import { field } from "./fields.js";
import { guideView } from "./guide.js";
import { GUIDE, routeTo } from "./rulefile.js";
import { Latest, Unreachable, pause } from "./server.js";
import { tableRow } from "./table-controls.js";

/**
 * What the parts of the panel share. `act` tells of a refusal itself, and says whether the change was made.
 * `current` waits until the latest change has been read. Its `act` is for a dialog: it throws, also if the text has changed since.
 * @typedef {(name: string, request: object) => Promise<boolean | void>} Act
 * @typedef {{file: import("./rulefile.js").RuleFile, act: Act, current: () => Promise<{known: any, act: Act}>}} Panel
 */

const PAUSE_IN_TYPING = 400;

/** @param {import("./app.js").Session} session */
export function controlsPanel(session) {
  const { file } = session;
  const [tabs, body, asking] = [h("div.tabs", { role: "group", "aria-label": "What to change" }), h("div.scrolls"), new Latest()];
  const builder = builderButtons(session, () => {
    tab = "Rules";
    body.scrollTop = 0;
  });
  const element = h("div.stack", {}, builder, tabs, body);
  /** @type {any} */
  let known = null;
  let [tab, reading] = ["", Promise.resolve()];
  /** Of the guide for owners, while that is open. @type {number | null} */
  let step = location.hash.endsWith(`/${GUIDE}`) ? 0 : null;

  const refresh = (delay = 0) => (reading = read(delay));

  async function read(delay) {
    const signal = asking.next();
    try {
      await pause(delay, signal);
      known = { ...known, ...await file.ask("controls", {}, signal) };
      // More may be about to be written, and would make a value jump back.
      await file.acts;
      if (!signal.aborted) betweenClicks(element, draw)();
    } catch (error) {
      if (!signal.aborted) fill(body, empty("Nothing to click", messageOf(error), h("button", { onclick: () => refresh() }, "Try again")));
    }
  }

  const tell = error => toast(prose(messageOf(error)), error instanceof Unreachable && !file.isSaved && file.isKept && " Your change is kept in this browser.");
  const act = (name, request) => file.act(name, request).catch(tell);
  async function current() {
    await file.acts;
    for (let awaited = null; awaited !== reading;) await (awaited = reading);
    const text = file.text;
    const actOnIt = async (name, request) => {
      if (file.text !== text) throw new Error("The file has changed meanwhile. Close this, and try again.");
      return file.act(name, request);
    };
    return { known, act: actOnIt };
  }
  /** @type {Panel} */
  const panel = { file, act, current };
  file.addEventListener("refusal", () => {
    // Or the refused value would carry over.
    if (document.activeElement instanceof HTMLInputElement && body.contains(document.activeElement)) document.activeElement.blur();
    if (known) draw();
  });

  /** A typed value is held at each key, and written once the field is left. @param {string} name */
  const typing = name => ({
    oninput: ({ target }) => target.matches("input:not(.switch)") && file.hold("set", { name, value: target.value }),
    onkeydown: ({ key }) => key === "Enter" && file.flush().catch(tell),
    // A field that is only drawn anew has the focus back by then.
    onblur: ({ target }) => queueMicrotask(() => document.activeElement?.id === target.id || file.flush().catch(tell)),
  });

  const settingRow = ({ name, label, sentence, was, ...setting }) => h("div.row", { class: was == null ? "" : "changed" },
    h("label.grow", { for: `setting-${name}` }, h("b", {}, label), h("span", {}, sentence)),
    was != null && h("button.quiet", { onclick: () => act("set", { name, value: null }) }, `Back to ${was}`),
    field(setting, setting.value, { id: `setting-${name}`, "data-key": `setting ${name}`, ...typing(name) }, value => act("set", { name, value })).element);

  const settings = () => [
    known.settings.length > 0 && h("p.faint", {}, "Change a value, and watch the line that it writes."),
    known.settings.map(settingRow),
    known.guide.steps.length > 0 && h("div.row", {}, h("span.grow", {}, h("b", {}, "Do you own this game?"), h("span", {}, "Parts of ours are guesses.")),
      h("button", { onclick: () => guideTo(0) }, "Enter my copy")),
    known.tables.length > 0 && h("details", { "data-key": "tables", open: !known.settings.length },
      h("summary", {}, "Tables and spreadsheets"), known.tables.map(found => tableRow(panel, found))),
  ];

  const toggle = (key, on, run, disabled = false) =>
    h("input.switch", { type: "checkbox", role: "switch", checked: on, disabled, "data-key": key, onchange: event => run(event.target.checked) });

  const ruleRow = ({ name, label, sentence, on }) => h("div.inherited", {},
    h("label.row", { class: on ? "" : "changed off" }, h("span.grow", {}, h("b", {}, label), h("span", {}, sentence)),
      toggle(`rule ${name}`, on, now => act("switch_rule", { name, on: now }))),
    on && changeButton(session, "rule", name));

  const rules = () => {
    const [playing, wordsOnly] = [false, true].map(wanted => known.rules.filter(rule => !rule.is_own && rule.words_only === wanted));
    const sections = [...new Set(playing.map(rule => rule.section))];
    return [
      ownRules(session, known),
      playing.length > 0 && h("p.faint", {}, "Switch a rule off to play without it."),
      sections.map(section => [section && h("h3", {}, section), playing.filter(rule => rule.section === section).map(ruleRow)]),
      wordsOnly.length > 0 && h("details", { "data-key": "words only" },
        h("summary", {}, "Words only: these change the rulebook, and not the play"), wordsOnly.map(ruleRow)),
    ];
  };

  const houseRules = () => [
    h("p.faint", {}, "Add house rules that came with rulekit. They can be mixed."),
    known.house_rules.map(({ name, title, about, on, is_inherited }) => h("label.row", { class: on ? "changed" : "" },
      h("span.grow", {}, h("b", {}, title), h("span", {}, is_inherited ? "Part of another that you have." : about)),
      toggle(`house ${name}`, on || is_inherited, now => act("switch_house_rule", { name, on: now }), is_inherited))),
  ];

  const cards = () => [h("p.faint", {}, "Tap a card to change it, or how many of it there are."), known.decks.map(deck => deckView(panel, deck))];

  /** @param {number | null} at */
  function guideTo(at) {
    step = at;
    history.replaceState(null, "", routeTo(file.game, at === null ? "edit" : GUIDE));
    draw();
    body.scrollTop = 0;
  }

  function draw() {
    const isGuided = step !== null && known.loads && known.guide.steps.length > 0;
    tabs.classList.toggle("guided", isGuided);
    builder.hidden = isGuided;
    if (isGuided) {
      const guide = guideView(panel, known, step ?? 0, guideTo, settingRow);
      fill(tabs, guide.head);
      return fill(body, h("div.guide", {}, guide.body));
    }
    const offered = [
      { name: "Settings", view: settings, has: known.settings?.length || known.tables?.length, needsGame: true },
      { name: "Rules", view: rules, has: known.rules?.length },
      { name: "House rules", view: houseRules, has: known.house_rules?.length },
      { name: "Board", view: () => boardView(panel, known.board), has: known.board?.tracks.length, needsGame: true },
      { name: "Cards", view: cards, has: known.decks?.length, needsGame: true },
    ].filter(found => found.has);
    const chosen = offered.find(found => found.name === tab) ?? offered[0];
    const choose = name => {
      tab = name;
      draw();
      body.scrollTop = 0;
    };
    tab = chosen?.name;
    fill(tabs, offered.map(({ name }) => h("button", { "aria-pressed": name === tab, onclick: () => choose(name), "data-key": `tab ${name}` }, name)));
    if (!chosen) return fill(body, empty("Mend the text first", "There is something to click here once the mistakes under the text are gone."));
    const isStale = !known.loads && chosen.needsGame;
    fill(body, isStale && h("p.notice", {}, "Mend the mistakes under the text first."), h("div", { inert: isStale }, chosen.view()));
  }

  fill(body, busy("Laying out the game…"));
  file.addEventListener("change", event => refresh(/** @type {CustomEvent} */ (event).detail === "typed" ? PAUSE_IN_TYPING : 0));
  refresh();
  return element;
}
