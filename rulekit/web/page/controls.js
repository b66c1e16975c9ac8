// House rules without typing: settings, switches, and spaces and cards to click.

import { betweenClicks, busy, dialog, empty, fill, h, image, messageOf, prose, toast } from "./dom.js";
import { Latest, Unreachable, pause } from "./server.js";
import { Board } from "./tabletop.js";

const PAUSE_IN_TYPING = 400;

/** @param {import("./app.js").Session} session */
export function controlsPanel(session) {
  const { file } = session;
  const [tabs, body, asking] = [h("div.tabs", { role: "group", "aria-label": "What to change" }), h("div.scrolls"), new Latest()];
  const element = h("div.stack", {}, tabs, body);
  /** @type {any} */
  let known = null;
  let [tab, isCurrent] = ["", false];

  async function refresh(delay = 0) {
    const signal = asking.next();
    isCurrent = false;
    try {
      await pause(delay, signal);
      known = { ...known, ...await file.ask("controls", {}, signal) };
      isCurrent = true;
      // More may be about to be written, and would make a value jump back.
      await file.acts;
      if (!signal.aborted) betweenClicks(element, draw)();
    } catch (error) {
      if (!signal.aborted) fill(body, empty("Nothing to click", messageOf(error), h("button", { onclick: () => refresh() }, "Try again")));
    }
  }

  const tell = error => toast(prose(messageOf(error)), error instanceof Unreachable && !file.isSaved && file.isKept && " Your change is kept in this browser.");
  const act = (name, request) => file.act(name, request).catch(tell);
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

  const settings = () => [
    h("p.faint", {}, "Change a value, and watch the line that it writes."),
    known.settings.map(({ name, label, sentence, was, ...setting }) => h("div.row", { class: was == null ? "" : "changed" },
      h("label.grow", { for: `setting-${name}` }, h("b", {}, label), h("span", {}, sentence)),
      was != null && h("button.quiet", { onclick: () => act("set", { name, value: null }) }, `Back to ${was}`),
      field(setting, setting.value, { id: `setting-${name}`, "data-key": `setting ${name}`, ...typing(name) }, value => act("set", { name, value })).element)),
  ];

  const toggle = (key, on, run, disabled = false) =>
    h("input.switch", { type: "checkbox", role: "switch", checked: on, disabled, "data-key": key, onchange: event => run(event.target.checked) });

  const ruleRow = ({ name, label, sentence, on, is_own, source }) => {
    const words = h("span.grow", {}, h("b", {}, label), h("span", {}, sentence));
    if (is_own) return h("div.row", {}, words, h("button.quiet", { onclick: () => session.goToLine(source.line) }, "Show text"));
    return h("label.row", { class: on ? "" : "changed off" }, words, toggle(`rule ${name}`, on, now => act("switch_rule", { name, on: now })));
  };

  const rules = () => {
    const [playing, wordsOnly] = [false, true].map(wanted => known.rules.filter(rule => rule.words_only === wanted));
    const sections = [...new Set(playing.map(rule => rule.section))];
    return [
      h("p.faint", {}, "Switch a rule off to play without it."),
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

  /** The cells of one space or card. Only a change to the text that they were read from would be right. */
  function editCells(title, picture, columns, cells, name, request) {
    const text = file.text;
    if (!isCurrent) return toast("One moment: the last change is still being read.");
    const fields = columns.map(column => ({ column, ...field(column, cells[column.name], { id: `cell-${column.name}` }) }));
    const run = () => {
      if (file.text !== text) throw new Error("The file has changed meanwhile. Close this, and try again.");
      return file.act(name, { ...request, cells: Object.fromEntries(fields.map(({ column, value }) => [column.name, value()])) });
    };
    const rows = fields.map(({ column, element: input }) =>
      h("div.row", {}, h("label.grow", { for: `cell-${column.name}` }, h("b", {}, column.label), h("span", {}, column.hint)), input));
    dialog(title, [picture, rows], [{ label: "Cancel" }, { label: "Change it", primary: true, run }]);
  }

  const board = () => [
    h("p.faint", {}, "Click a space to change what it does. A star marks those that you have changed."),
    known.board.boards.map(art => {
      const drawn = new Board(art);
      drawn.offerSpaces(Object.keys(known.board.spaces).map(Number), space => {
        const { table, cells } = known.board.spaces[space];
        editCells(`Space ${space}`, null, known.board.columns[table], cells, "change_space", { space });
      });
      return drawn.element;
    }),
  ];

  const cards = () => [
    h("p.faint", {}, "Click a card to change it, or how many of it there are."),
    known.decks.map(deck => [h("h3", {}, deck.title), h("div.faces", {}, deck.faces.map(({ card, copies, picture, cells }) => {
      const columns = [{ name: "copies", label: "Copies", hint: "0 takes the card out.", input: "number", least: 0 }, ...deck.columns];
      const onclick = () => editCells("Change this card", image(picture, { class: "held" }), columns,
        { ...cells, copies: String(copies) }, "change_card", { card });
      return h("button.face", { onclick, class: picture.width > picture.height ? "pair" : "", "data-key": `card ${card}` },
        image(picture), h("span", {}, `× ${copies}`));
    }))]),
  ];

  function draw() {
    const offered = [
      { name: "Settings", view: settings, has: known.settings?.length, needsGame: true },
      { name: "Rules", view: rules, has: known.rules?.length },
      { name: "House rules", view: houseRules, has: known.house_rules?.length },
      { name: "Board", view: board, has: known.board?.boards.length && Object.keys(known.board.spaces).length, needsGame: true },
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

/** An input for a value, which is spelt as in a rule file. With `onChange` it is a setting, which is never empty.
 * @param {any} column @param {string} spelt @param {Record<string, any>} attributes @param {(value: string) => void} [onChange] */
function field(column, spelt, attributes, onChange) {
  const isCell = !onChange;
  const select = (chosen, more) => h("select", more, isCell && h("option", { value: "" }, "None"),
    column.options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
  const make = () => {
    if (column.input === "switch") {
      const box = h("input.switch", { type: "checkbox", role: "switch", checked: spelt === "yes", ...attributes });
      return { element: box, value: () => (box.checked ? "yes" : isCell ? "" : "no") };
    }
    if (column.input === "choice") {
      const list = select(spelt, attributes);
      return { element: list, value: () => list.value };
    }
    if (column.input === "choices" && spelt) {
      const lists = spelt.split(" ").map((item, at) => select(item, at ? { "aria-label": `${column.label} ${at + 1}` } : attributes));
      return { element: h("span.stack", {}, lists), value: () => lists.map(list => list.value).join(" ").trim() };
    }
    if (column.input !== "number") {
      const line = h("input", { value: spelt, ...attributes });
      return { element: line, value: () => line.value };
    }
    const number = h("input", { type: "number", value: spelt || "0", min: column.least, required: true, ...attributes });
    const nudge = (by, label, sign) => h("button", {
      "aria-label": label, tabindex: -1,
      onclick() {
        number.stepUp(by);
        number.dispatchEvent(new Event("change", { bubbles: true }));
      },
    }, sign);
    const value = () => (isCell && Number(number.value) === 0 && column.name !== "copies" ? "" : number.value);
    return { element: h("span.stepper", { "data-repeats": true }, nudge(-1, "One less", "−"), number, nudge(1, "One more", "+")), value };
  };
  const made = make();
  made.element.addEventListener("change", () => made.value() && onChange?.(made.value()));
  return made;
}
