// The Check screen: the verdict, what broke, what changed, the laws, and length and fairness.

import { charts } from "./charts.js";
import { betweenClicks, busy, capitalised, counted, dialog, empty, fill, h, icon, image, messageOf, prose, toast, told } from "./dom.js";
import { ruleButton, showSource, stepper } from "./stepper.js";

const STATUSES = {
  broken: ["bad", "Broken"],
  "not met": ["warn", "Not met"],
  untried: ["warn", "Never came up"],
  waived: ["plain", "Waived"],
  held: ["good", "Held"],
  proved: ["good", "Proved"],
};
const ALWAYS_BINDING = ["no_faults", "components_conserved"];
const SHOWN_OPEN = 2;

function titleOf({ kind, law, sentence }) {
  if (kind === "example") return `Does not come out as written: "${sentence}".`;
  if (law === "no_faults") return "The rules can ask for something impossible.";
  return `${kind === "law" ? "Does not hold" : "Never true"}: ${sentence}`;
}

/** Logic in words, as lines that keep their indentation. @param {string} title @param {string[]} lines */
const inWords = (title, lines, open = false) => lines.length > 0 && h("details.in-words", { open }, h("summary", {}, title), h("p", {}, lines.join("\n")));

/** @param {{status: string}[]} laws */
function assurance(laws) {
  const [binding, proved] = [laws.filter(law => law.status !== "waived").length, laws.filter(law => law.status === "proved").length];
  if (!proved) return " That is evidence, not proof.";
  return proved === binding ? " Every law is proved." : ` Proved: ${proved} of ${binding} laws. For the rest, that is evidence and not proof.`;
}

/** @param {import("./app.js").Session} session @returns {import("./app.js").Screen} */
export function checkScreen(session) {
  const { file, checker } = session;
  const [head, failed, changed] = [h("section.headline", { role: "status" }), h("div.stack"), h("section.panel")];
  const [laws, figures] = [h("section.panel"), h("section.panel")];
  const body = h("div.stack", {}, failed, changed, h("div.two", {}, figures, laws));
  const act = (name, request) => file.act(name, request).catch(error => toast(prose(messageOf(error))));
  const causes = ({ reasons, sources, effects }, lead) => reasons.flatMap((words, at) => [
    h("p", {}, h("b", {}, lead), " ", told(words), " ", h("button.rule", { onclick: () => showSource(session, "The change", "", sources[at]) }, "Show the line")),
    inWords("How that rule is really played", effects?.[at] ?? [], true),
  ]);

  function drawHead() {
    const { summary, verdict, stage, error, mistakes } = checker;
    const played = verdict && (verdict.ok
      ? `${counted(verdict.games, "game")} played, and ${counted(verdict.examples.length, "example")} right.`
      : verdict.failures.map(titleOf).join(" "));
    const first = mistakes?.problems.find(found => found.severity === "error");
    head.className = `headline ${summary.tone}`;
    fill(head, h("span.badge", {}, icon(summary.tone)),
      h("div.grow", {}, h("h2", {}, summary.text),
        h("p", {}, first ? prose(first.message) : played ?? (checker.breaches[0] && `Does not hold: ${checker.breaches[0]}`) ?? (stage && "Playing games in search of a broken law."),
          verdict?.ok && assurance(verdict.statuses)),
        verdict?.ok && checker.doubt && h("p", {}, checker.doubt),
        error && h("p.problem", {}, prose(error))),
      first && h("button.primary", { onclick: () => session.goToLine(first.range.start.line + 1) }, "Mend it"),
      error && h("button", { onclick: () => checker.restart() }, "Try again"),
      stage && (verdict || checker.breaches.length > 0) && h("span.faint", {}, icon("busy"), ` ${verdict ? stage : "Working out why"}…`));
  }

  function waive({ law: name, sentence }) {
    const reason = h("input", { required: true });
    const text = [h("p", {}, h("b", {}, sentence)), h("p", {}, "A waived law need not hold. The rulebook prints your reason."), h("label.stacked", {}, "Why is it meant to be so?", reason)];
    dialog("Waive this law", text, [
      { label: "Cancel" }, { label: "Waive it", primary: true, run: () => file.act("waive", { name, reason: reason.value }) },
    ]);
  }

  const outcome = (title, found, rules) => h("figure.outcome", {}, h("figcaption", {}, title),
    found.differences.length > 0 && h("p.differs", {}, found.differences.join(" ")),
    h("ol", { tabindex: 0 }, found.steps.map(step => h("li", { class: step.differs ? "differs" : "" }, told(step.text), " ", ruleButton(session, rules, step.rule)))),
    found.more_steps > 0 && h("p.faint", {}, `And ${counted(found.more_steps, "more step")}.`),
    found.picture ? image(found.picture) : found.words && h("p", {}, found.words));

  function failure(found, rules, isOpen) {
    const isExample = found.kind === "example";
    const when = found.kind === "law" && !found.stepper?.goes_on
      && `A game of ${counted(found.players, "player")} breaks it ${found.turns ? `in turn ${found.turns.toLocaleString("en")}` : "before the first turn"}.`;
    const seen = when && found.stepper?.frames[found.stepper.seen_at];
    return h("details.panel.failure", { open: isOpen },
      h("summary", {}, h("span.tag.bad", {}, isExample ? "Wrong example" : found.kind === "law" ? "Broken law" : "Never met"), h("h3", {}, found.kind === "law" ? titleOf(found) : found.sentence)),
      h("div.why", {}, h("div.diagnosis"),
        when && h("p", {}, when, seen && !seen.is_turn && [" It shows after this step: ", h("q", {}, told(seen.text))]),
        found.problem && h("p", {}, h("span.faint", {}, "What the check found: "), prose(found.problem)),
        found.explanation.filter(line => line !== found.problem).map(line => h("p.told", { class: line.startsWith(" ") ? "detail" : "" }, prose(line))),
        inWords("How this law is checked", found.demands)),
      found.stepper?.frames.length > 0 && stepper(session, found.stepper, rules),
      found.outcome && outcome("What happens", found.outcome, rules),
      h("div.actions", {},
        found.source && h("button", { onclick: () => showSource(session, "Where it fails", "", found.source) }, "Show the line that fails"),
        !isExample && !file.isShipped && !ALWAYS_BINDING.includes(found.law) && h("button", { onclick: () => waive(found) }, "I mean it: waive this law")));
  }

  /** A failure that is being stepped through stays when the deeper search comes in. @type {Map<string, HTMLElement>} */
  let panels = new Map();

  function drawFailures({ failures, rules }) {
    panels = new Map(failures.map((found, at) => [found.law, panels.get(found.law) ?? failure(found, rules, at < SHOWN_OPEN)]));
    fill(failed, [...panels.values()]);
  }

  const repair = ({ words, source, text, is_own }, at) => h("div.repair", {},
    h("p", {}, h("b", {}, at ? "Or else." : "A repair."), " ", prose(words), !is_own && ` That line is in ${source.file}.`),
    is_own && !file.isShipped && h("button", { class: at ? "" : "primary", onclick: () => act("repair", { old: source.text, new: text }) },
      text ? "Apply this repair" : "Take the change out"));

  function drawDiagnoses() {
    for (const [law, panel] of panels) {
      const found = Object.hasOwn(checker.diagnoses, law) && checker.diagnoses[law];
      const place = panel.querySelector(".diagnosis");
      if (found && place) fill(place, causes(found, found.reasons.length > 1 ? "A change that bears on it." : "The change behind it."),
        found.repairs.map(repair), found.lack && h("p.faint", {}, h("b", {}, "A repair."), " ", found.lack));
    }
  }

  /** An example is played both ways once its fold is opened. */
  async function compare(fold, { title, fits, now }, rules) {
    const place = fold.querySelector(".two");
    if (!fold.open || place.querySelector(".outcome")) return;
    try {
      const { before, after } = await file.ask("before_and_after", { title, fits });
      const misfit = h("figure.outcome", {}, h("figcaption", {}, "After"), h("p", {}, "It can no longer be played. ", prose(now ?? "")));
      fill(place, before && outcome("Before", before, {}), after ? outcome("After", after, rules) : misfit);
    } catch (error) {
      fill(place, h("p.problem", {}, prose(messageOf(error))));
    }
  }

  let changesDrawn = "";
  function drawChanges({ changes, dead_rules, rules }) {
    const accepted = changes.filter(found => found.accepted);
    const [open, dead] = [changes.filter(found => !found.accepted), dead_rules.filter(found => found.is_open)];
    const accept = (some, label, kind = "") => !file.isShipped
      && h("button", { class: kind, onclick: () => act("accept", { titles: some.map(found => found.written_title) }) }, label);
    const change = (found, isOpen) => h("details.change", { open: isOpen, "data-key": `change ${found.title}`, ontoggle: event => compare(event.target, found, rules) },
      h("summary", {}, found.accepted && [h("span.tag.plain", {}, "Accepted"), " "], h("b", {}, found.title), " ",
        h("span.faint", {}, prose((found.now ?? "").replace(/, but ((?:there )?should)/, ", but by the old rules $1")))),
      h("div.two", {}, busy("Playing it both ways…")),
      !found.accepted && h("div.causes", { "data-title": found.title }),
      !found.accepted && h("div.actions", {}, accept([found], "Accept this change", "primary")));
    if (changesDrawn === JSON.stringify([changes, dead])) return;
    changesDrawn = JSON.stringify([changes, dead]);
    changed.hidden = changes.length + dead.length === 0;
    fill(changed,
      h("header", {}, h("h2.grow", {}, "What else changes"), open.length > 1 && accept(open, `Accept all ${open.length}`)),
      h("p.faint", {}, "The game comes with worked examples, written for its old rules. These now come out differently, which is no mistake if you meant it."),
      [...open, ...accepted].map((found, at) => change(found, at === 0 && !found.accepted)),
      dead.map(({ name, sentence }) => h("div.row", {}, h("span.grow", {}, h("b", {}, "This rule no longer comes up"), h("span", {}, sentence)),
        !file.isShipped && h("button", { onclick: () => act("switch_rule", { name, on: false }) }, "Drop it"))));
  }

  function drawCauses() {
    for (const place of changed.querySelectorAll(".causes")) {
      const found = checker.causes?.[place.getAttribute("data-title") ?? ""];
      fill(place, found ? causes(found, "Cause.") : !checker.error && h("p.faint", {}, "Looking for the cause…"));
    }
  }

  function drawLaws(verdict) {
    const order = Object.keys(STATUSES);
    const rows = verdict.statuses.toSorted((one, other) => order.indexOf(one.status) - order.indexOf(other.status)).map(law => {
      const [tone, word] = STATUSES[law.status];
      return h("li", { "data-law": law.name }, h("span.tag", { class: `${tone} ${law.status === "proved" ? "solid" : ""}` }, word),
        law.how
          ? h("details", { "data-key": `law ${law.name}` }, h("summary", {}, law.sentence), h("p.faint", {}, prose(law.how)))
          : h("span", {}, law.sentence, law.reason && h("span.faint", {}, ` ${law.reason}`)));
    });
    const key = "What the game promises. Held: no game that was played broke it. Proved: no game can.";
    fill(laws, h("h2", {}, "Laws"), h("p.faint", {}, key), h("ul.laws", {}, rows),
      h("p.faint", {}, "In a terminal: ", h("code", {}, verdict.command), verdict.proof && [" and ", h("code", {}, verdict.proof.command)]));
  }

  let counts = [];
  function drawFigures() {
    const found = checker.figures;
    counts = found?.counts ?? counts;
    const options = counts.map(count => h("option", { value: count, selected: count === (found?.players ?? checker.players) }, counted(count, "player")));
    const onchange = event => checker.measureFor(Number(event.target.value));
    const header = h("header", {}, h("h2.grow", {}, "Length and fairness"),
      counts.length > 1 && h("select", { "aria-label": "Players", "data-key": "players", onchange }, options));
    if (!found) return fill(figures, header, busy("Playing many games…"));
    if (found.error) return fill(figures, header, empty("The game cannot be measured", `${found.error}\nMend that, and it is measured again.`));
    const before = found.rows.length > 1 && ` Before is ${found.rows[0].title}.`;
    fill(figures, header, found.verdict && h("p.lead", {}, capitalised(found.verdict).replace(/\.?$/, ".")), charts(found),
      h("p.faint", {}, `From ${counted(found.rows.at(-1).games, "game")} of ${counted(found.players, "player")}, played by bots.`, before,
        " The line on a bar is its margin: 19 times in 20, the true figure lies within it."),
      h("p.faint", {}, "In a terminal: ", h("code", {}, found.command)));
  }

  /** @type {any} */
  let drawn = {};
  function draw() {
    const { verdict } = checker;
    drawHead();
    body.hidden = !verdict;
    if (!verdict) {
      // Nothing that was found for another text may stay.
      for (const part of [failed, changed, laws, figures]) fill(part);
      panels.clear();
      [changesDrawn, drawn] = ["", {}];
      return;
    }
    if (verdict !== drawn.verdict) for (const part of [drawFailures, drawChanges, drawLaws]) part(verdict);
    if (verdict !== drawn.verdict || checker.diagnoses !== drawn.diagnoses) drawDiagnoses();
    if (verdict !== drawn.verdict || checker.causes !== drawn.causes || checker.error) drawCauses();
    if (verdict !== drawn.verdict || checker.figures !== drawn.figures) drawFigures();
    drawn = { verdict, figures: checker.figures, diagnoses: checker.diagnoses, causes: checker.causes };
  }

  file.addEventListener("change", () => {
    panels.clear();
    changesDrawn = "";
  });
  const element = h("div.check.scrolls", {}, h("div.column.stack", {}, head, body));
  return {
    element,
    show(signal) {
      checker.addEventListener("update", betweenClicks(element, draw), { signal });
      draw();
    },
  };
}
