// The rule builder: a sentence whose parts are picked by clicks. What is offered, and what is written, comes from the back end.

import { busy, capitalised, fill, h, icon, messageOf, prose } from "./dom.js";
import { Latest } from "./server.js";
import { stepper } from "./stepper.js";

const SHOWN_AT_FIRST = 4;
const NUMBERS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 50, 100];
/** The sorts of phrase that are whole lines. Any other is a part of one. */
const LINES = ["action", "test", "promise", "reaction"];

/** @param {import("./app.js").Session} session @param {() => void} onWritten */
export const builderButtons = (session, onWritten) => h("div.new-rule", {},
  h("button.primary.grow", { onclick: () => openBuilder(session, "rule", { onWritten }), "data-key": "new rule" }, icon("add"), "New rule"),
  h("button", { onclick: () => openBuilder(session, "law", { onWritten }), "data-key": "new law" }, "New law"));

/** @param {import("./app.js").Session} session @param {"rule" | "law"} sort @param {string} name */
export const changeButton = (session, sort, name) =>
  h("button.quiet.change-rule", { onclick: () => openBuilder(session, sort, { name }), "data-key": `change ${sort} ${name}` }, `Change this ${sort}`);

/** The rules and laws that the file writes itself. @param {import("./app.js").Session} session @param {any} known */
export function ownRules(session, known) {
  const row = sort => ({ name, sentence }) => h("div.row.changed", {}, h("span.grow", {}, h("b", {}, sentence), changeButton(session, sort, name)));
  const rows = [...known.rules.filter(rule => rule.is_own).map(row("rule")), ...(known.laws ?? []).map(row("law"))];
  return rows.length > 0 && [h("h3", {}, "Your own"), rows];
}

/** @param {import("./app.js").Session} session @param {"rule" | "law"} sort
 * @param {{name?: string, onWritten?: () => void}} options `name` is that of one which the game has. */
function openBuilder(session, sort, { name, onWritten }) {
  if (document.querySelector("dialog.builder")) return;
  const { file } = session;
  const title = name ? `Change this ${sort}` : `New ${sort}`;
  const [head, body, foot, problem] = [h("header"), h("div.scrolls"), h("footer"), h("p.problem", { role: "alert" })];
  const form = h("form", { onsubmit: event => event.preventDefault() }, head, body, problem, foot);
  const box = h("dialog.builder", { "aria-label": title, onclose: closed, oncancel }, form);
  const [asking, opener] = [new Latest(), document.activeElement];
  /** The latest answer, the earlier ones, and the author's own sentence. @type {any} */
  let now = null;
  const earlier = [];
  let sentence = null;
  let keepsExamples = false;
  /** What Escape and the arrow do. */
  let back = leave;

  const request = () => ({ sort, name, draft: now?.draft, sentence, keeps_examples: keepsExamples });
  const openingAt = at => now.openings.find(found => String(found.at) === String(at));

  function closed() {
    asking.next();
    box.remove();
    if (opener instanceof HTMLElement) opener.focus();
  }

  function oncancel(event) {
    event.preventDefault();
    back();
  }

  function leave() {
    if (!earlier.length && sentence === null) return box.close();
    show(title, draw, h("p.empty", {}, `Leave without ${name ? "these changes" : `this ${sort}`}?`),
      [h("button", { onclick: () => box.close() }, "Leave"), h("button.primary", { onclick: draw }, "Go on")]);
  }

  /** One screen of the builder. */
  function show(heading, onBack, content, buttons = []) {
    back = onBack;
    const isFirst = onBack === leave;
    fill(head, h("button.round", { "aria-label": isFirst ? "Close" : "Back", onclick: () => back() }, icon(isFirst ? "bad" : "back")),
      h("h2.grow", { tabindex: -1 }, heading),
      earlier.length > 0 && isFirst && h("button.quiet", { onclick: undo }, "Undo"));
    fill(body, content);
    fill(foot, buttons);
    fill(problem);
    body.scrollTop = 0;
    head.querySelector("h2")?.focus();
  }

  /** One thing at a time. What goes wrong is told, and changes nothing. */
  async function attempt(work) {
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      if (box.open && !(error instanceof DOMException)) fill(problem, prose(messageOf(error)));
    }
    form.ariaBusy = null;
  }

  function undo() {
    now = earlier.pop();
    if (!earlier.length) form.removeAttribute("data-typed");
    draw();
  }

  /** With no `pick`, it takes away what is there. `then` is the place to ask for afterwards, if not the next that is missing. */
  const click = (at, pick, then = undefined) => attempt(async () => {
    const answer = await file.ask("build", { ...request(), at, pick }, asking.next());
    earlier.push(now);
    now = answer;
    form.toggleAttribute("data-typed", true);
    askFor(then ? [then] : pick ? now.next : []);
  });

  /** Asks for the first of these places, or with none shows the whole. */
  function askFor(places) {
    if (!places.length) return draw();
    const opening = openingAt(places[0]);
    const headings = new Set(opening.offers.map(({ heading }) => heading));
    const groups = new Map([...headings].map(name => [name, opening.offers.filter(({ heading }) => heading === name)]));
    const offer = ({ words, hint, pick }) => h("button.offer", { onclick: () => click(opening.at, pick) },
      h("span", {}, capitalised(words)), hint && h("small", {}, hint));
    const group = ([heading, offers], place) => {
      const isShort = ![...LINES, "event"].includes(opening.sort) && offers.every(({ words, hint }) => words.length < 16 && !hint);
      const room = SHOWN_AT_FIRST * (isShort ? 3 : place === 0 ? 2 : 1);
      const shown = groups.size === 1 || offers.length <= room + 1 ? offers.length : room;
      const list = h("div.offers", { class: isShort ? "short" : "" }, offers.slice(0, shown).map(offer));
      const more = h("button.quiet", {
        onclick() {
          list.append(...offers.slice(shown).map(offer));
          more.remove();
          /** @type {HTMLElement} */ (list.children[shown]).focus();
        },
      }, `${offers.length - shown} more…`);
      return h("section", {}, groups.size > 1 && h("h3", {}, heading), list, offers.length > shown && more);
    };
    const all = [...groups].map(group);
    const found = h("div", {}, opening.takes_numbers && numbers(opening), all);
    const jumps = groups.size > 3 && !opening.takes_numbers && h("nav.jumps", { "aria-label": "Kinds" },
      [...headings].map((heading, place) => h("button", { onclick: () => all[place].scrollIntoView() }, heading)));
    const search = h("input.search", {
      type: "search", placeholder: "Find…", "aria-label": "Find",
      oninput() {
        const sought = search.value.toLowerCase().split(/\s+/);
        const fitting = opening.offers.filter(({ words }) => sought.every(word => words.toLowerCase().includes(word)));
        if (jumps) jumps.hidden = Boolean(search.value);
        fill(found, search.value ? h("div.offers", {}, fitting.length ? fitting.map(offer) : h("p.faint", {}, "Nothing has those words.")) : all);
      },
    });
    const timed = opening.sort === "action" && !opening.now && now.openings.find(({ at }) => String(at) === `${opening.at.slice(0, -1)},timing`);
    const mayPass = places.length > 1 && !opening.is_missing;
    show(opening.question, draw, [
      h("p.so-far", {}, soFar(now.words, String(opening.at))),
      timed && timing(timed, opening.at),
      mayPass && h("button.offer.pass", { onclick: () => askFor(places.slice(1)) }, h("span", {}, "Every time"), h("small", {}, "No condition.")),
      opening.offers.length > 12 && !opening.takes_numbers && search, jumps, found]);
  }

  function numbers(opening) {
    const take = number => click(opening.at, { is: String(number), with: {} });
    const other = h("input", { type: "number", min: 0, max: 999_999_999, required: true, inputmode: "numeric", "aria-label": "Another number", placeholder: "Another", onkeydown: ({ key }) => key === "Enter" && typed() });
    const typed = () => other.reportValidity() && take(other.valueAsNumber);
    return h("div.numbers", {}, NUMBERS.map(number => h("button", { onclick: () => take(number) }, number)),
      h("button", { onclick: () => take(0) }, 0), other, h("button.primary", { onclick: typed }, "OK"));
  }

  /** The sentence as it stands, with the place that is asked for marked. */
  function soFar(words, at) {
    return words.map(stretch => {
      const isHere = String(stretch.at) === at;
      if (!stretch.items) return isHere ? h("mark", {}, stretch.text) : isIdle(stretch, words, at) ? "" : stretch.text;
      const items = stretch.items.map((item, place) => [place > 0 && (stretch.sort === "reaction" ? ". " : " and "), soFar(item, at)]);
      return [items, isHere ? [items.length > 0 && " and ", h("mark", {}, "…")] : !items.length && openingAt(stretch.at).is_missing && "…"];
    });
  }

  /** Whether these are the words that lead up to a list which is empty, and may stay so. */
  function isIdle(stretch, words, at = "") {
    const list = words[words.indexOf(stretch) + 1];
    return Boolean(list?.items) && !list.items.length && String(list.at) !== at && !openingAt(list.at).is_missing;
  }

  /** The words of one line, and the lists under it. */
  function line(words, at) {
    /** @type {any[]} */
    const rows = [[]];
    for (const stretch of words) {
      if (stretch.items || stretch.sort === "timing") rows.push([stretch], []);
      else if (!isIdle(stretch, words)) rows.at(-1).push(stretch);
    }
    const isFrame = at.length <= 2;
    const canGo = at.length > 2 || (at.length === 2 && now.words[0].items.length > 1);
    return rows.filter(row => row.some(({ text = "a" }) => /[^\s,;:]/.test(text))).map((row, place) => {
      if (row[0].items) return list(row[0]);
      if (row[0].sort === "timing") return timing(openingAt(row[0].at));
      return h("div.line", { class: isFrame ? "frame" : "" }, h("p.grow", {}, row.map((stretch, n) => chip(stretch, n === 0))),
        place === 0 && canGo && h("button.round.remove", { "aria-label": "Take this out", onclick: () => click(at, null) }, icon("bad")));
    });
  }

  function chip({ text, at, sort: of, is_empty: isEmpty }, isFirst) {
    const words = text.replace(/^[\s,;:]+|[\s:]+$/g, "");
    const shown = isFirst ? capitalised(words) : words;
    if (!words) return "";
    if (of === "reaction") return [h("b", {}, shown), " "];
    const kind = isEmpty ? "blank" : LINES.includes(of) || of === "event" ? "words" : "value";
    return [h(`button.part.${kind}`, { onclick: () => askFor([at]) }, isEmpty ? openingAt(at).question : shown), " "];
  }

  function list({ items, at, sort: of }) {
    const { is_otherwise: isOtherwise, is_missing: isMissing, offers } = openingAt(at);
    const first = { test: isMissing ? "What is so?" : "Only if…", action: isOtherwise ? "And if not…" : "What happens?" }[of] ?? "Begin";
    const label = items.length ? { test: "And if…", action: "And…", reaction: "Another case", promise: "Another promise" }[of] : first;
    const onclick = () => (of === "reaction" ? click(at, offers[0].pick) : askFor([at]));
    return h(`div.list.${of}`, {}, items.map((item, place) => h("div.item", {}, line(item, [...at, place]))),
      offers.length > 0 && h("button.add", { class: isMissing ? "blank" : "", onclick }, icon("add"), label));
  }

  const timing = ({ at, offers, now: chosen }, then = undefined) => offers.length > 1 && h("div.timing", {},
    h("div", { role: "group", "aria-label": "Besides the usual rules, or in their place" }, offers.map(({ words, pick }) =>
      h("button", { "aria-pressed": pick.is === chosen, onclick: () => click(at, pick, then) }, capitalised(words)))),
    h("small", {}, offers.find(({ pick }) => pick.is === chosen)?.hint));

  function draw() {
    const isWhole = !now.next.length;
    const worded = h("textarea", { rows: 3, oninput: reword, placeholder: now.made_sentence }, sentence ?? now.sentence);
    const lines = h("pre", { tabindex: 0 }, now.lines);
    const remake = () => {
      worded.value = now.made_sentence;
      reword();
    };
    const made = h("button.quiet", { onclick: remake, hidden: worded.value === now.made_sentence }, "Word it from the parts");
    function reword() {
      sentence = worded.value === now.made_sentence ? "" : worded.value;
      made.hidden = !sentence;
      form.toggleAttribute("data-typed", true);
    }
    worded.value ||= now.made_sentence;
    worded.addEventListener("change", async () => {
      const answer = await file.ask("build", request()).catch(() => null);
      if (answer && lines.isConnected) fill(lines, (now.lines = answer.lines));
    });
    const copy = h("button.quiet", { onclick: () => attempt(() => navigator.clipboard.writeText(now.original.text).then(() => fill(copy, "Copied"))) }, "Copy");
    show(title, leave, [
      isWhole && [h("label.stacked", {}, "In the rulebook. You may reword it.", worded), made],
      now.warnings.map(warning => h("p.notice", {}, prose(warning))),
      now.outdated.length > 0 && h("label.notice", {},
        h("input", { type: "checkbox", checked: !keepsExamples, onchange: ({ target }) => (keepsExamples = !target.checked) }),
        h("span.grow", {}, `Take out ${now.outdated.map(found => `“${found}”`).join(" and ")}, which the change makes a wrong example.`)),
      h("h3", {}, "Tap a part to change it"),
      h("div.sentence", {}, line(now.words, [])),
      now.lines && [h("h3", {}, "Its lines"), lines],
      now.original && h("details", {}, h("summary", {}, `The ${sort} as the game has it`), h("pre", { tabindex: 0 }, now.original.text), copy),
      now.is_own && h("button.quiet.bad", { onclick: () => finish("remove_built") }, `Remove this ${sort}`),
    ], [
      sort === "rule" && h("button", { disabled: !isWhole, onclick: demonstrate }, icon("play"), "Show me"),
      h("button.primary", { disabled: !isWhole, onclick: () => finish("write_built") }, name ? "Keep the change" : `Add this ${sort}`),
    ]);
  }

  const finish = (ask, more = {}) => attempt(async () => {
    await file.act(ask, { ...request(), ...more });
    onWritten?.();
    box.close();
  });

  const demonstrate = () => attempt(async () => {
    const signal = asking.next();
    const stop = () => {
      asking.next();
      draw();
    };
    show("Show me", stop, busy("Playing games to find a turn with your rule…"));
    const { stepper: game, fault, example, rules } = await file.ask("show_built", request(), signal);
    const add = h("button", { class: example ? "" : "primary", onclick: () => finish("write_built") }, name ? "Keep the change" : "Add this rule");
    if (!game) return show("Show me", draw, h("p.empty", {}, "The rule never came up, in all the games that were played. Can its conditions hold together?"), [add]);
    const ending = fault ? `Here the game cannot go on. ${fault}` : "That was your rule.";
    show("Show me", draw, [
      fault ? h("p.notice", {}, prose(ending)) : !example && h("p.notice", {}, "The rule came up, but no turn was found that ends differently for it."),
      game.frames.length > 0 && stepper(session, game, rules, { ending, plays: true }),
      example && h("details", {}, h("summary", {}, "This turn as an example"), h("pre", { tabindex: 0 }, example)),
    ], [add, example && h("button.primary", { onclick: () => finish("write_built", { example }) }, `${name ? "Keep" : "Add"} with example`)]);
  });

  document.body.append(box);
  box.showModal();
  show(title, leave, busy("Looking at the game…"));
  attempt(async () => {
    await file.flush();
    now = await file.ask("build", request(), asking.next()).catch(error => {
      fill(body);
      throw error;
    });
    askFor(name ? [] : now.next);
  });
}
